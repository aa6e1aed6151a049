#include "config/promql/parser.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "config/address.h"
#include "config/pattern.h"
#include "config/promql/lexer.h"

namespace sloprobe::config::promql {
namespace {

using Kind = Expression::Kind;
using Grouping = Expression::Grouping;

struct BinaryOperator {
  std::string_view name;
  int precedence;
};

constexpr int kPowerPrecedence = 6;
constexpr std::array<BinaryOperator, 18> kBinaryOperators = {{{"or", 1},
                                                              {"and", 2},
                                                              {"unless", 2},
                                                              {"==", 3},
                                                              {"!=", 3},
                                                              {"<", 3},
                                                              {"<=", 3},
                                                              {">", 3},
                                                              {">=", 3},
                                                              {"</", 3},
                                                              {">/", 3},
                                                              {"+", 4},
                                                              {"-", 4},
                                                              {"*", 5},
                                                              {"/", 5},
                                                              {"%", 5},
                                                              {"atan2", 5},
                                                              {"^", kPowerPrecedence}}};
constexpr std::array<std::string_view, 14> kAggregations = {
    "avg", "bottomk", "count",    "count_values", "group",  "limit_ratio", "limitk",
    "max", "min",     "quantile", "stddev",       "stdvar", "sum",         "topk"};

// Stops at the first mistake: from then on every token reads as the end.
class QueryParser {
 public:
  QueryParser(std::string_view query, std::vector<Token> tokens)
      : query_(query), tokens_(std::move(tokens)) {}

  absl::StatusOr<Expression> ParseWhole() {
    Expression whole = ParseBinary(0);
    if (Peek().kind != Token::Kind::kEnd) Fail("expected an operator or the end");
    if (!status_.ok()) return status_;
    return whole;
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return status_.ok() ? tokens_[std::min(at_ + ahead, tokens_.size() - 1)] : tokens_.back();
  }

  const Token& Take() {
    const Token& token = Peek();
    if (token.kind != Token::Kind::kEnd) ++at_;
    return token;
  }

  // `word` is a sign, or a keyword in lower case.
  bool Sees(std::string_view word, size_t ahead = 0) const {
    return Peek(ahead).kind != Token::Kind::kString && EqualsIgnoreCase(Peek(ahead).text, word);
  }

  bool Accept(std::string_view word) {
    if (!Sees(word)) return false;
    Take();
    return true;
  }

  void Expect(std::string_view sign) {
    if (!Accept(sign)) Fail(fmt::format("expected {}", Quote(sign)));
  }

  void Fail(std::string_view message) { FailAt(Peek().begin, message); }
  void FailAt(size_t offset, std::string_view message) {
    status_.Update(SyntaxError(query_, offset, message));
  }
  void CheckDepth(int depth) {
    if (depth > kDeepestQuery) Fail(fmt::format("nested more than {} deep", kDeepestQuery));
  }

  void Adopt(Expression& parent, Expression operand) {
    parent.depth = std::max(parent.depth, operand.depth + 1);
    CheckDepth(parent.depth);
    parent.operands.push_back(std::move(operand));
  }

  // Items with commas between them, and perhaps one after the last.
  template <typename ParseItem>
  void ParseList(std::string_view open, std::string_view close, ParseItem parse_item) {
    Expect(open);
    while (status_.ok() && !Accept(close)) {
      parse_item();
      if (!Sees(close) && !Accept(",")) Fail(fmt::format("expected a comma or {}", Quote(close)));
    }
  }

  Expression ParseBinary(int least_precedence) {
    CheckDepth(++nesting_);
    Expression left = ParseUnary();
    while (true) {
      const auto* found = std::ranges::find_if(
          kBinaryOperators, [this](const BinaryOperator& known) { return Sees(known.name); });
      if (found == kBinaryOperators.end() || found->precedence < least_precedence) break;
      Take();
      Expression operation = {.kind = Kind::kOperator, .name = std::string(found->name)};
      ParseMatching(operation);
      Adopt(operation, std::move(left));
      Adopt(operation, ParseBinary(std::min(found->precedence + 1, kPowerPrecedence)));
      left = std::move(operation);
    }
    --nesting_;
    return left;
  }

  void ParseMatching(Expression& operation) {
    operation.modified = Accept("bool");
    if (ParseGrouping("on", "ignoring", operation) && (Sees("group_left") || Sees("group_right"))) {
      operation.groups_right = Sees("group_right");
      Take();
      operation.modified = true;
      if (Sees("(")) ParseLabelNames();
    }
    while ((Sees("fill") || Sees("fill_left") || Sees("fill_right")) && Sees("(", 1)) {
      operation.modified = true;
      ParseCall();
    }
  }

  bool ParseGrouping(std::string_view only, std::string_view all_but, Expression& expression) {
    if (!Sees(only) && !Sees(all_but)) return false;
    expression.grouping = Sees(only) ? Grouping::kOnly : Grouping::kAllBut;
    Take();
    expression.labels = ParseLabelNames();
    return true;
  }

  std::vector<std::string> ParseLabelNames() {
    std::vector<std::string> names;
    ParseList("(", ")", [&] { names.push_back(ParseLabelName()); });
    return names;
  }

  std::string ParseLabelName() {
    const Token& token = Peek();
    const bool plain =
        token.kind == Token::Kind::kName && token.text.find(':') == std::string::npos;
    if (!plain && (token.kind != Token::Kind::kString || token.text.empty())) {
      Fail("expected the name of a label");
    }
    return Take().text;
  }

  Expression ParseUnary() {
    if (Accept("+")) return ParseBinary(kPowerPrecedence);
    if (!Accept("-")) return ParseSuffixes(ParsePrimary());
    Expression negation = {.kind = Kind::kOperator, .name = "-"};
    Adopt(negation, ParseBinary(kPowerPrecedence));
    return negation;
  }

  Expression ParsePrimary() {
    if (Accept("(")) {
      Expression inner = ParseBinary(0);
      Expect(")");
      return inner;
    }
    const Token& token = Peek();
    if (token.kind == Token::Kind::kNumber || Sees("inf") || Sees("nan")) return ParseLiteral();
    if (token.kind == Token::Kind::kString) return {.kind = Kind::kString, .name = Take().text};
    if (token.kind != Token::Kind::kName && !Sees("{")) {
      Fail("expected a selector, a function or a number");
      return {};
    }
    if (std::ranges::count(kAggregations, ToLower(token.text)) != 0 &&
        (Sees("(", 1) || Sees("by", 1) || Sees("without", 1))) {
      return ParseAggregation();
    }
    return token.kind == Token::Kind::kName && Sees("(", 1) ? ParseCall() : ParseSelector();
  }

  // A duration is its seconds.
  Expression ParseLiteral() {
    const Token& token = Take();
    std::string digits = token.text;
    std::erase(digits, '_');
    char* end = nullptr;
    const double number = std::strtod(digits.c_str(), &end);
    if (*end == '\0') return {.number = number};
    // Only PromQL has years, of 365 days.
    const bool has_years = *end == 'y';
    const double years = has_years ? number * ToSeconds(std::chrono::days(365)) : 0;
    const std::string_view rest = has_years ? end + 1 : digits.c_str();
    const absl::StatusOr<Duration> span = rest.empty() ? Duration() : ParseDuration(rest);
    if (!span.ok()) FailAt(token.begin, "expected a number or a duration");
    return {.number = years + ToSeconds(span.value_or(Duration()))};
  }

  void ParseArguments(Expression& call) {
    ParseList("(", ")", [&] { Adopt(call, ParseBinary(0)); });
  }

  Expression ParseCall() {
    Expression call = {.kind = Kind::kCall, .name = Take().text};
    ParseArguments(call);
    return call;
  }

  Expression ParseAggregation() {
    Expression aggregation = {.kind = Kind::kAggregation, .name = ToLower(Take().text)};
    const bool grouped = ParseGrouping("by", "without", aggregation);
    ParseArguments(aggregation);
    if (aggregation.operands.empty()) Fail(aggregation.name + " needs something to aggregate");
    if (!grouped) ParseGrouping("by", "without", aggregation);
    return aggregation;
  }

  Expression ParseSelector() {
    Expression found = {.kind = Kind::kSelector, .begin = Peek().begin};
    Selector& selector = found.selector;
    if (!Sees("{")) selector.metric = Take().text;
    bool narrow = !selector.metric.empty();
    if (Sees("{")) {
      ParseList("{", "}", [&] {
        selector.matchers.push_back(ParseMatcher());
        if (!MatchesAbsence(selector.matchers.back())) narrow = true;
      });
    }
    found.end = tokens_[at_ - 1].end;
    if (!narrow) FailAt(found.begin, "this could match every series; name a metric");
    const auto name = std::ranges::find(selector.matchers, "__name__", &LabelMatcher::name);
    if (name == selector.matchers.end()) return found;
    if (!selector.metric.empty()) FailAt(found.begin, "the metric is named twice");
    if (name->test == LabelMatcher::Test::kEqual && !name->value.empty() &&
        std::ranges::count(selector.matchers, "__name__", &LabelMatcher::name) == 1) {
      selector.metric = name->value;
      selector.matchers.erase(name);
    }
    return found;
  }

  LabelMatcher ParseMatcher() {
    if (Peek().kind == Token::Kind::kString && (Sees(",", 1) || Sees("}", 1))) {
      return {.name = "__name__", .value = Take().text};
    }
    LabelMatcher matcher = {.name = ParseLabelName()};
    const auto* sign =
        std::ranges::find_if(kMatcherSigns, [this](std::string_view s) { return Sees(s); });
    if (sign == kMatcherSigns.end()) {
      Fail("expected =, !=, =~ or !~");
      return matcher;
    }
    Take();
    matcher.test = static_cast<LabelMatcher::Test>(sign - kMatcherSigns.begin());
    if (Peek().kind != Token::Kind::kString) Fail("the value of a label needs quotes");
    matcher.value = Take().text;
    return matcher;
  }

  // Whether a series without the label passes. Also checks the pattern.
  bool MatchesAbsence(const LabelMatcher& matcher) {
    using Test = LabelMatcher::Test;
    if (matcher.test == Test::kEqual || matcher.test == Test::kNotEqual) {
      return matcher.value.empty() == (matcher.test == Test::kEqual);
    }
    const absl::StatusOr<Pattern> pattern = Pattern::Compile(matcher.value);
    if (pattern.ok()) return pattern->FoundIn("") == (matcher.test == Test::kMatches);
    // RE2 repeats a part of the pattern as it is.
    const std::string why(Message(pattern.status()));
    status_.Update(Invalid("{}", IsPrintable(why) ? why : Quote(why)));
    return false;
  }

  Expression ParseSuffixes(Expression expression) {
    while (true) {
      if (Sees("[")) {
        expression = ParseRange(std::move(expression));
        continue;
      }
      const bool takes_time = Sees("offset") || Sees("@");
      if (!takes_time && !Sees("anchored") && !Sees("smoothed")) return expression;
      if (expression.kind != Kind::kSelector && expression.kind != Kind::kSubquery) {
        Fail("this must follow a selector or a subquery");
      }
      Take();
      expression.modified = true;
      if (takes_time) SkipTime();
    }
  }

  void SkipTime() {
    if (!Accept("-")) Accept("+");
    if (Peek().kind != Token::Kind::kNumber && !Sees("(") && !Sees("(", 1)) Fail("expected a time");
    ParsePrimary();
  }

  Expression ParseRange(Expression inner) {
    constexpr double kMostSeconds = 9e9;  // What a Duration holds.
    const size_t begin = Take().begin;
    const Expression length = ParseBinary(0);
    const bool literal = length.kind == Kind::kNumber;
    const bool in_range = literal && length.number > 0 && length.number < kMostSeconds;
    if (!in_range && length.kind != Kind::kOperator && length.kind != Kind::kCall) {
      FailAt(begin, "expected a range, such as [5m]");
    }
    const auto range =
        std::chrono::round<Duration>(std::chrono::duration<double>(in_range ? length.number : 0));
    if (Accept(":")) {
      if (!Sees("]")) ParseBinary(0);
      Expect("]");
      Expression subquery = {.kind = Kind::kSubquery, .range = range};
      Adopt(subquery, std::move(inner));
      return subquery;
    }
    Expect("]");
    if (inner.kind != Kind::kSelector || inner.range || inner.modified) {
      FailAt(begin, "a range must follow a selector");
    }
    inner.range = range;
    return inner;
  }

  std::string_view query_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  int nesting_ = 0;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Expression> Parse(std::string_view query) {
  if (query.size() > kLongestQuery) return Invalid("is longer than {} bytes", kLongestQuery);
  absl::StatusOr<std::vector<Token>> tokens = Tokenize(query);
  if (!tokens.ok()) return tokens.status();
  return QueryParser(query, *std::move(tokens)).ParseWhole();
}

std::vector<const Expression*> SelectorsIn(const Expression& expression) {
  if (expression.kind == Kind::kSelector) return {&expression};
  std::vector<const Expression*> selectors;
  for (const Expression& operand : expression.operands) {
    std::ranges::copy(SelectorsIn(operand), std::back_inserter(selectors));
  }
  return selectors;
}

std::string ReplaceSelectors(std::string_view query, const Expression& parsed,
                             const std::function<std::string(const Selector&)>& rewrite) {
  std::string text;
  size_t copied = 0;
  for (const Expression* found : SelectorsIn(parsed)) {
    text.append(query.substr(copied, found->begin - copied));
    // A name must not run into the word before it or after it.
    if (!text.empty() && absl::ascii_isalnum(text.back())) text += ' ';
    text += rewrite(found->selector);
    copied = found->end;
    if (copied < query.size() && absl::ascii_isalnum(query[copied])) text += ' ';
  }
  return text.append(query.substr(copied));
}

}  // namespace sloprobe::config::promql
