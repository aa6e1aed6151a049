#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "config/promql/bucket_bounds.h"
#include "config/promql/counter_sum.h"
#include "config/promql/parser.h"
#include "config/promql/result_labels.h"
#include "tests/config/request_slos.h"

namespace sloprobe::config::promql {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;
using QueryCases = std::vector<std::pair<std::string, std::string>>;

Expression ParsedQuery(std::string_view query) {
  absl::StatusOr<Expression> parsed = Parse(query);
  if (!parsed.ok()) throw std::runtime_error(std::string(Message(parsed.status())));
  return *std::move(parsed);
}

std::string QueryError(std::string_view query) {
  return std::string(Message(Parse(query).status()));
}

TEST(PromqlParser, ReadsEverySpellingOfASelector) {
  for (const auto& [written, plain] :
       QueryCases{{"a:b_c", "a:b_c"},
                  {"a{}", "a"},
                  {"(sum)", "sum"},
                  {"a { x = 'y' , z != `\\d` , }", R"(a{x="y",z!="\\d"})"},
                  {"a{ # why\n x=~\"5..\", # and\n y!~'#'}", R"(a{x=~"5..",y!~"#"})"},
                  {R"(a{x="\"\n\x41b\101\u00e9"})", "a{x=\"\\\"\\x0aAbA\u00e9\"}"},
                  {R"(a{x='it\'s "so"'})", R"(a{x="it's \"so\""})"},
                  {R"({__name__="a", on="b"})", R"(a{on="b"})"},
                  {R"({"x.y"="z", "a.b"})", R"({__name__="a.b","x.y"="z"})"},
                  {R"({"inf"})", R"({__name__="inf"})"},
                  {R"({__name__=~"a|b"})", R"({__name__=~"a|b"})"},
                  {R"({job!=""})", R"({job!=""})"}}) {
    EXPECT_EQ(ParsedQuery(written).selector.Text(), plain) << written;
    EXPECT_EQ(ParsedQuery(plain).selector, ParsedQuery(written).selector) << written;
  }
}

TEST(PromqlParser, SaysWhatIsWrongAndWhere) {
  for (const auto& [query, cause] :
       QueryCases{{"a{code=500}", R"(at "500}": the value of a label needs quotes)"},
                  {R"(a{x="y")", R"(at the end of the query: expected a comma or "}")"},
                  {R"(a{x="y})", "never closed"},
                  {R"(a{x=="y"})", "expected =, !=, =~ or !~"},
                  {R"(a{x=~"\d"})", "double each backslash"},
                  {R"(a{x="\xff"})", "not UTF-8"},
                  {R"(a{x=~"(5"})", "is not a regular expression"},
                  {"a{x=\u201cy\u201d}", "use plain quotes"},
                  {"rate(a[$__rate_interval])", "replace the variable"},
                  {"rate(a[{{.window}}])", "replace the variable"},
                  {"http.requests", "needs quotes"},
                  {"{}", "could match every series"},
                  {R"({a="", b=~".*", c!="x", d!~"x"})", "could match every series"},
                  {R"(a{"b"})", "named twice"},
                  {"a b", "expected an operator"},
                  {"sum(a)[5m]", "a range must follow a selector"},
                  {"a[0s]", "expected a range"},
                  {"a[5q]", "expected a number or a duration"},
                  {"sum(a) offset 1h", "must follow a selector"},
                  {"sum()", "needs something"},
                  {"", "expected a selector"}}) {
    EXPECT_THAT(QueryError(query), HasSubstr(cause)) << query;
  }
}

TEST(PromqlParser, ReadsTheRestOfTheLanguage) {
  for (const char* query :
       {"SUM BY (a, 'b.c',) (x) / ON (a) GROUP_LEFT (d) y", "topk(3, x) without (a)",
        "max_over_time(rate(x[1h30m] offset -5m)[1d:] @ end())", "x[300] @ 1.6e9", "x[5m*2:1m]",
        "x[1y] offset 1y2w", "-x ^ -2 > bool 0x1f unless y atan2 .5e-3",
        R"(label_replace(x, "a", "$1", "b", ".*"))"}) {
    EXPECT_EQ(QueryError(query), "") << query;
  }
}

TEST(PromqlParser, BindsOperatorsAsPrometheusDoes) {
  const Expression query = ParsedQuery("a - b - c * d ^ e ^ f or g");
  ASSERT_EQ(query.name, "or");
  const Expression& difference = query.operands[0];
  EXPECT_EQ(difference.operands[0].name, "-");
  ASSERT_EQ(difference.operands[1].name, "*");
  EXPECT_EQ(difference.operands[1].operands[1].operands[1].name, "^");
}

TEST(PromqlParser, BoundsDepthAndSize) {
  std::string chain = "a";
  for (int i = 0; i < 1000; ++i) chain += "+a";
  for (const std::string& deep : {std::string(8000, '('), std::string(8000, '-'), chain}) {
    EXPECT_THAT(QueryError(deep), HasSubstr("more than 64 deep"));
  }
  EXPECT_THAT(QueryError(std::string(kLongestQuery + 1, 'a')), HasSubstr("longer than"));
}

bool BoundMatches(const std::string& written, const std::string& stored) {
  const LabelMatcher matcher =
      WithAnyBoundSpelling({"a", {{.name = "le", .value = written}}}).matchers[0];
  return matcher.test == LabelMatcher::Test::kMatches && RE2::FullMatch(stored, matcher.value);
}

TEST(BucketBounds, MatchEachSpellingOfTheirNumberAndNoOther) {
  const std::vector<std::vector<std::string>> numbers = {{"1", "1.0", "1.000000"},
                                                         {"10", "10.0"},
                                                         {"100"},
                                                         {"0", "0.0"},
                                                         {"0.1", "0.10"},
                                                         {"1.5", "1.50"},
                                                         {"105"},
                                                         {"-1", "-1.0"},
                                                         {"1e3", "1000", "1000.0"},
                                                         {"1e+06", "1000000", "1000000.0", "1.0E6"},
                                                         {"2.5e-05", "0.000025", "2.5E-5"},
                                                         {"2.5e+05", "250000"},
                                                         {"+Inf", "Inf", "inf"}};
  for (const auto& ours : numbers) {
    for (const auto& theirs : numbers) {
      for (const std::string& written : ours) {
        for (const std::string& stored : theirs) {
          EXPECT_EQ(BoundMatches(written, stored), ours == theirs) << written << " " << stored;
        }
      }
    }
  }
}

TEST(BucketBounds, AreWidenedInsideAQuery) {
  const std::string query = R"(max(a{le="1",x="1"}[5m:]) / b{le!='2'} + c{le="few"} - d{le=~"1"})";
  EXPECT_EQ(
      WithAnyBoundSpelling(query, ParsedQuery(query)),
      R"(max(a{le=~"1([.]0*)?",x="1"}[5m:]) / b{le!~"2([.]0*)?"} + c{le="few"} - d{le=~"1"})");
}

TEST(CounterSum, IsFoundThroughGroupingsAndGuards) {
  for (const auto& [query, terms] :
       QueryCases{{"rate(a[5m])", "+a"},
                  {"sum without (x) (increase(a[1h]))", "+a"},
                  {"(sum(irate(a[5m])) by (x) > 0) OR on() vector(0)", "+a"},
                  {"sum(rate(a[5m])) or 0 * sum(rate(b[5m]))", "+a"},
                  {"sum(rate(a[5m]) + rate(b[5m]))", "+a +b"},
                  {"sum(rate(a[5m])) - (sum(rate(b[5m])) - (sum(rate(c[5m])) or vector(0)))",
                   "+a -b +c"}}) {
    EXPECT_EQ(TermsText(AsCounterSum(ParsedQuery(query)).value_or(CounterSum()).terms), terms);
  }
}

TEST(CounterSum, IsNotFoundWhereCountingWouldChangeTheMeaning) {
  for (const char* query :
       {"sum(a)", "max(rate(a[5m]))", "2 * sum(rate(a[5m]))", "sum(rate(a[5m] offset 1h))",
        "sum(rate(a[5m])) > 1", "sum(rate(a[5m])) > bool 0", "sum(rate(a[5m])) or vector(1)",
        "rate(a[5m]) or rate(b[5m])", "rate(a[5m]) and b", "rate(a[5m]) + increase(b[5m])",
        "rate(a[5m:1m])", "sum(deriv(a[5m]))", "-rate(a[5m])",
        "rate(a[5m]) + on(x) group_left rate(b[5m])"}) {
    EXPECT_FALSE(AsCounterSum(ParsedQuery(query)).has_value()) << query;
  }
}

TEST(CounterSum, MakesAnErrorRatioExact) {
  for (const auto& [query, events] :
       QueryCases{{"sum(rate(b[5m])) / sum(rate(t[5m]))", "+b of +t"},
                  {"(sum(rate(b[5m])) / (sum(rate(t[5m])) > 0)) or vector(0)", "+b of +t"},
                  {"1 - (sum(rate(g[5m])) / sum(rate(t[5m])) or vector(1))", "+t -g of +t"},
                  {"sum(rate(b[5m])) / (sum(rate(t[5m])) > 0 or vector(1))", "+b of +t"},
                  {"sum(rate(b[5m])) / sum(rate(t[5m])) or vector(1)", " of "},
                  {"sum(increase(b[5m])) / sum(rate(t[5m]))", " of "},
                  {"sum(rate(b[5m]) / rate(t[5m]))", " of "}}) {
    EXPECT_EQ(EventsText(AsCountedEvents(ParsedQuery(query), false).value_or(CountedEvents())),
              events)
        << query;
  }
}

TEST(ResultLabels, AreThoseThatSurvive) {
  const auto of = [](std::string_view query) { return ResultLabels(ParsedQuery(query)); };
  EXPECT_THAT(of("1 - sum by (x, y) (a) / sum by (x, y) (b)"), Optional(ElementsAre("x", "y")));
  EXPECT_THAT(of("sum by (x) (a) or on() vector(0)"), Optional(ElementsAre("x")));
  EXPECT_THAT(of("sum without (y) (sum by (x, y) (a))"), Optional(ElementsAre("x")));
  EXPECT_THAT(of("histogram_quantile(0.9, sum by (le, vmrange, x) (a))"),
              Optional(ElementsAre("x")));
  EXPECT_THAT(of("a / on (x) b"), Optional(ElementsAre("x")));
  EXPECT_THAT(of("sum by (x) (a) * on (x) group_right sum by (x, y) (b)"),
              Optional(ElementsAre("x", "y")));
  EXPECT_THAT(of("sum(sum by (x) (a))"), Optional(IsEmpty()));
  EXPECT_EQ(of("sum without (x) (a)"), std::nullopt);
}

}  // namespace
}  // namespace sloprobe::config::promql
