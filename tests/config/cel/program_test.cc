#include "config/cel/program.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace sloprobe::config::cel {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

constexpr std::string_view kBody = R"({
  "health": "OK", "replicas": 3, "load": 0.25, "leader": true, "error": null, "x-id": "é1",
  "checks": [{"name": "db", "up": true, "ms": 12}, {"name": "queue", "up": false}],
  "zones": {"b": 2, "a": 1}})";

// "true", "false", or the stage that failed and its message.
std::string Verdict(std::string_view source, std::string_view body = kBody) {
  const auto program = Program::Compile(source);
  if (!program.ok()) {
    return fmt::format("{}: {}",
                       absl::IsUnimplemented(program.status()) ? "unsupported" : "invalid",
                       Message(program.status()));
  }
  const absl::StatusOr<bool> result = (*program)->Evaluate(body);
  return result.ok() ? fmt::format("{}", *result)
                     : fmt::format("error: {}", Message(result.status()));
}

void ExpectTrue(std::initializer_list<std::string_view> sources) {
  for (const std::string_view source : sources) EXPECT_EQ(Verdict(source), "true") << source;
}

void ExpectFailures(std::string_view stage, Cases cases) {
  for (const auto& [source, message] : cases) {
    EXPECT_THAT(Verdict(source),
                AllOf(StartsWith(std::string(stage)), HasSubstr(std::string(message))))
        << source;
  }
}

std::string Repeat(std::string_view text, size_t count) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

TEST(CelTest, JudgesAHealthDocument) {
  EXPECT_EQ(Verdict(R"(body.health == "OK")", R"({"health": "OK"})"), "true");
  EXPECT_EQ(Verdict(R"(body.health == "OK")", R"({"health": "DOWN"})"), "false");
  EXPECT_EQ(Verdict(R"(body.health == "OK")", "{}"), "error: no such key: health");
  EXPECT_EQ(Verdict("body.health"), "error: the expression gives string, not bool");
}

TEST(CelTest, Literals) {
  ExpectTrue({"0x1F == 31",
              "0x1Fu == 31U",
              "010 == 10",
              ".5 == 5e-1",
              "1E+2 == 100.0",
              "-9223372036854775808 < 0",
              "18446744073709551615u > 0u",
              "null == null",
              R"('\x41\101\u0041\U00000041' == "AAAA")",
              R"('\377' == 'ÿ')",
              R"('\u20ac\U0001F600' == '€😀')",
              R"(size(b'\377') == 1 && size(b'ÿ') == 2)",
              R"(r'\d' == '\\d' && br'\n' == b'\\n')",
              R"('''it's''' == "it's")",
              "\"\"\"a\r\nb\"\"\" == 'a\\nb'",
              R"('\a\?\`' == '\007?`')",
              "'' == \"\"",
              "[1, 2,] == [1, 2]",
              "{'a': 1,} == {'a': 1}",
              "true // why\n && true // end"});
}

TEST(CelTest, Precedence) {
  ExpectTrue({"1 + 2 * 3 == 7", "10 - 3 - 2 == 5", "12 / 3 / 2 == 2", "true || false && false",
              "1 < 2 == true", "!false == true", "!!true", "--3 == 3", "1 -1 == 0", "1 - -1 == 2",
              "-(2) * 3 == -6", "(false ? 1 : true ? 2 : 3) == 2", "1 + 1 in [2]"});
}

TEST(CelTest, Arithmetic) {
  ExpectTrue({"-7 / 2 == -3", "-7 % 2 == -1", "7u % 4u == 3u", "1.0 / 0.0 > 1e308",
              "0.5 + 0.25 - 0.5 * 0.5 == 0.5", "'a' + 'b' == 'ab'", "b'a' + b'' == b'a'",
              "[1] + ['a'] == [1, 'a']", "[] + [] == []"});
  ExpectFailures("error", {{"9223372036854775807 + 1 > 0", "overflow"},
                           {"-9223372036854775808 / -1 > 0", "overflow"},
                           {"-9223372036854775808 % -1 > 0", "overflow"},
                           {"-(-9223372036854775808) > 0", "overflow"},
                           {"5000000000 * 5000000000 > 0", "overflow"},
                           {"0u - 1u > 0u", "overflow"},
                           {"1 / 0 > 0", "by zero"},
                           {"1u % 0u > 0u", "by zero"},
                           {"-1u > 0u", "`-` does not apply to uint"},
                           {"1.0 % 2.0 > 0.0", "double and double"},
                           {"body.replicas + 1 > 0", "`+` does not apply to double and int"}});
}

TEST(CelTest, ComparesAcrossNumberTypes) {
  ExpectTrue({"body.replicas == 3", "body.replicas >= 3u", "body.replicas <= 3", "body.load < 1",
              "dyn(-1) < 0u", "dyn(-2) < -1", "dyn(-1) != 18446744073709551615u",
              "9007199254740993 > 9007199254740992", "0.0 == -0.0", "0.0 / 0.0 != 0.0 / 0.0",
              "!(0.0 / 0.0 <= 1.0) && !(0.0 / 0.0 >= 1.0)",
              "!(dyn(9223372036854775807) < 9223372036854775808.0)", "[1, 2u] == [1.0, 2]",
              "{1: 'a', 2u: 'b'} == {2: 'b', 1u: 'a'}", "body.zones == {'a': 1, 'b': 2}"});
}

TEST(CelTest, ComparesOtherTypes) {
  ExpectTrue({"'a' < 'b' && 'z' < 'é'", "false < true", R"(b'\xff' > b'a')", "body.health != 1",
              "body.error == null", "body.leader != 1", "dyn('a') != b'a'", "[1] != [1, 1]",
              "{'a': 1} != {'a': 2}", "{'a': 1} != {'b': 1}", "body.zones != null"});
  ExpectFailures("error", {{"body.health >= 1", "`>=` does not apply to string and int"},
                           {"[1] < [2]", "list and list"},
                           {"body.error < null", "null_type"}});
}

TEST(CelTest, SelectsAndIndexes) {
  ExpectTrue({"body.checks[1].name == 'queue'", "body['x-id'] == body.`x-id`", "[7][0u] == 7",
              "[7, 8][body.zones.a] == 8", "{1u: true}[1.0]", "{true: 1, 2: 2, 'c': 3}[true] == 1",
              "{'if': true}.if", "has(body.error) && !has(body.nothing)", "'a' in body.zones",
              "!(1 in body.zones)", "3 in [body.replicas]", "!(1.5 in {1: 1})", "!(null in [])"});
  ExpectFailures("error", {{"body.checks[2].up", "no index 2 in a list of 2"},
                           {"body.checks[-1].up", "no index -1"},
                           {"body.checks[0.5].up", "list and double"},
                           {"body['nothing']", "no such key"},
                           {"body.health[0]", "string and int"},
                           {"body.error.code == 1", "`.code` does not apply to null_type"},
                           {"has(body.nothing.more)", "no such key: nothing"},
                           {"has(body.health.more)", "does not apply to string"},
                           {"'O' in body.health", "`in`"},
                           {"{1: 1, 1u: 2}[1] == 1", "twice"},
                           {"{1.0: 1}[1] == 1", "key must be"},
                           {"size([body.nothing]) == 1", "no such key"}});
}

TEST(CelTest, LogicAbsorbsErrorsFromEitherSide) {
  ExpectTrue({"body.nothing || true", "true || body.nothing", "!(body.nothing && false)",
              "!(false && body.nothing)", "body.health || true", "true ? true : body.nothing"});
  ExpectFailures("error", {{"body.nothing || false", "no such key"},
                           {"true && body.nothing", "no such key"},
                           {"true && body.health", "`&&` does not apply to string"},
                           {"!body.nothing", "no such key"},
                           {"body.nothing == body.nothing", "no such key"},
                           {"body.nothing ? true : true", "no such key"},
                           {"body.replicas ? true : true", "does not apply to double"}});
}

TEST(CelTest, StringFunctions) {
  ExpectTrue({"size(body['x-id']) == 2", "body.checks.size() == 2", "size(body.zones) == 2",
              "'abc'.contains('bc') && !'abc'.contains('cb')",
              "''.contains('') && !''.contains('a')",
              "'abc'.startsWith('ab') && !'abc'.startsWith('bc')",
              "'abc'.endsWith('bc') && !'abc'.endsWith('ab')", "'abc'.matches('b.$')",
              "!matches('abc', '^b')", "'é'.matches('^.$')", "'is OK'.matches(body.health + '$')"});
  ExpectFailures("error", {{"body.replicas.contains('3')", "double and string"},
                           {"body.replicas.matches('3')", "double"},
                           {"'a'.matches('(' + '')", "invalid regular expression"},
                           {"size(body.error) == 0", "null_type"}});
}

TEST(CelTest, Conversions) {
  ExpectTrue({"int(-2.9) == -2", "int('+12') == 12", "int(body.replicas) + 1 == 4",
              "uint(1e19) == 10000000000000000000u", "uint('7') + uint(1) == 8u",
              "double('-1.5e2') == -150.0", "double(3) / double(2u) == 1.5",
              "string(body.replicas) == '3'", "string(0.0001) == '0.0001'",
              "string(999999.5) == '999999.5'", "string(1e6) == '1e+06'",
              "string(-1.5e-5) == '-1.5e-05'",
              "string(-4) + string(4u) + string(true) == '-44true'", "string(bytes('é')) == 'é'",
              "bool('True') && !bool('0')", "type(body.replicas) == double",
              "type(body.error) == null_type", "type(body) == map && type(body.checks) != map",
              "type(int) == type"});
  ExpectFailures("error", {{"int(9223372036854775807.0) > 0", "range"},
                           {"int(0.0 / 0.0) > 0", "range"},
                           {"int(9223372036854775808u) > 0", "range"},
                           {"uint(-1) > 0u", "range"},
                           {"uint(-0.5) > 0u", "range"},
                           {"int('1.5') > 0", "not such a number"},
                           {"int('+-1') > 0", "not such a number"},
                           {"double('') > 0.0", "not such a number"},
                           {"bool('yes')", "not a bool"},
                           {R"(string(b'\xff') == '')", "UTF-8"},
                           {"string(body.zones) == ''", "map"}});
}

TEST(CelTest, Macros) {
  ExpectTrue({"body.checks.exists(c, c.up) && !body.checks.all(c, c.up)",
              "[].all(x, false) && ![].exists(x, true)", "body.checks.exists_one(c, c.up)",
              "![1, 1].exists_one(x, x == 1)", "body.zones.all(z, body.zones[z] > 0)",
              "body.checks.filter(c, !c.up).map(c, c.name) == ['queue']",
              "[1, 2, 3].map(x, x > 1, x * 2) == [4, 6]", "[0, 1].exists(x, 1 / x == 1)",
              "![0, 2].all(x, 1 / x == 1)", "[[1], [2]].all(x, x.all(x, x > 0) && size(x) == 1)",
              "[1, 2].map(x, [10].map(y, x + y)) == [[11], [12]]",
              "[1].all(body, body == 1) && body.leader"});
  ExpectFailures("error", {{"body.checks.all(c, c.ms < 50)", "no such key: ms"},
                           {"[1, 1, 0].exists_one(x, 1 / x == 1)", "by zero"},
                           {"[0].map(x, 1 / x) == []", "by zero"},
                           {"[1].filter(x, x) == []", "`filter` does not apply to int"},
                           {"body.health.all(c, true)", "`all` does not apply to string"}});
}

TEST(CelTest, MistakesAreRefusedWithTheirPosition) {
  ExpectFailures("invalid",
                 {{"", "column 1 of the expression: expected a value"},
                  {"body.a = 1", "column 8 of the expression: unexpected `=`"},
                  {"'é' == ", "column 8 "},
                  {"true &&\n  (1 > 0", "line 2, column 9 of the expression: expected `)`"},
                  {"body.a 'b'", "column 8 of the expression: expected an operator"},
                  {"body.", "field name"},
                  {"body.true", "field name"},
                  {"'abc", "not closed"},
                  {R"('\d')", "invalid escape"},
                  {R"('\ud800')", "invalid escape"},
                  {R"('\400')", "invalid escape"},
                  {R"(b'\u0041')", "invalid escape"},
                  {"'\xff'", "UTF-8"},
                  {"9223372036854775808 > 0", "out of range"},
                  {"1e999 > 0", "out of range"},
                  {"health == 'OK'", "unknown name `health`"},
                  {"[1].all(x, true) && x", "unknown name `x`"},
                  {"body.a.startswith('x')", "no method `startswith`"},
                  {"contains('a', 'b')", "no function `contains`"},
                  {"size(1, 2)", "takes 2"},
                  {"has(body)", "one field"},
                  {"body.all(1, true)", "a variable"},
                  {"body.a.matches('(')", "column 16 "},
                  {"timestamp(body.at) >", "expected a value"}});
}

TEST(CelTest, ValidCelBeyondOurPartNamesItsFeature) {
  ExpectFailures("unsupported", {{"true || timestamp(body.at) > timestamp(0)", "`timestamp`"},
                                 {"duration('1s') > duration('0s')", "`duration`"},
                                 {"body.at.getHours() == 1", "`getHours`"},
                                 {"body.a.lowerAscii() == 'a'", "`lowerAscii`"},
                                 {"math.greatest(1, 2) == 2", "`math`"},
                                 {"cel.bind(x, true, x)", "`cel`"},
                                 {"body.?a == 1", "optional"},
                                 {"body[?'a'] == 1", "optional"},
                                 {"google.protobuf.BoolValue{value: true}", "messages"},
                                 {"body.all(k, v, v)", "two variables"},
                                 {".body.leader", "leading dot"}});
}

TEST(CelTest, ReadsJsonAsBlackboxExporterDoes) {
  EXPECT_EQ(Verdict("body == {'a': 3, 'b': 2}", R"({"a": 1, "b": 2, "a": 3})"), "true");
  EXPECT_EQ(Verdict("body == [9007199254740992.0]", "[9007199254740993]"), "true");
  EXPECT_EQ(Verdict(R"(body == 'a\ufffd')", "\"a\xff\""), "true");
  for (const std::string& body : {std::string(), std::string("<html>"), std::string("{} {}"),
                                  std::string("[1,]"), std::string("{}\0x", 4)}) {
    EXPECT_THAT(Verdict("true", body), StartsWith("error: the body is not JSON")) << body;
  }
}

TEST(CelTest, BoundsTheExpression) {
  EXPECT_EQ(Verdict(Repeat("(", 60) + "true" + Repeat(")", 60)), "true");
  EXPECT_EQ(Verdict(Repeat("false || ", 200) + "true"), "true");
  for (const std::string_view opening : {"(", "[", "{1:", "size(", "true?1:"}) {
    EXPECT_THAT(Verdict(Repeat(opening, 2000)), HasSubstr("nested more than")) << opening;
  }
  EXPECT_THAT(Verdict(Repeat("!", 5000) + "true"), HasSubstr("in a chain"));
  EXPECT_THAT(Verdict("1" + Repeat("+1", 5000)), HasSubstr("in a chain"));
  EXPECT_THAT(Verdict("body" + Repeat(".a", 5000)), HasSubstr("in a chain"));
  EXPECT_THAT(Verdict(Repeat(" ", 100'001)), HasSubstr("longer than"));
}

TEST(CelTest, TellsAPathFromWhatMayCostMore) {
  for (const std::string_view source : {"body", "body.a.b", "body.a[0]['x-id']"}) {
    EXPECT_TRUE((*Program::Compile(source))->IsPath()) << source;
  }
  for (const std::string_view source :
       {"1", "size(body)", "body[body.a]", "body.map(x, x)[0].a", "body.a + 'b'"}) {
    EXPECT_FALSE((*Program::Compile(source))->IsPath()) << source;
  }
}

TEST(CelTest, BoundsTheBody) {
  EXPECT_EQ(Verdict("size(body) == 1", Repeat("[", 200) + Repeat("]", 200)), "true");
  EXPECT_THAT(Verdict("true", Repeat("[", 100'000)), HasSubstr("nests more than 200"));
  EXPECT_THAT(Verdict("true", "[" + Repeat("0,", 250'001)), HasSubstr("250000 JSON values"));
  EXPECT_THAT(Verdict("true", std::string((4 << 20) + 1, ' ')), HasSubstr("over 4 MiB"));
}

TEST(CelTest, RunningOutOfAllowanceCannotBeAbsorbed) {
  const std::string texts = fmt::format("[{}0]", Repeat('"' + std::string(6400, 'a') + "\",", 30));
  EXPECT_THAT(Verdict("body.all(a, body.all(b, body.all(c, a == b || true))) || true", texts),
              HasSubstr("more than 1000000 steps"));
  EXPECT_THAT(Verdict("size([[1]]" + Repeat(".map(x, x + x)", 40) + ") > 0 || true"),
              HasSubstr("32 MiB"));
}

}  // namespace
}  // namespace sloprobe::config::cel
