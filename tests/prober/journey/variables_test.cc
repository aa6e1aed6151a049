#include "prober/journey/variables.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "base/status.h"

namespace sloprobe::prober::journey {
namespace {

Variables Captured(std::string_view value) {
  return {{"v", {Secret(std::string(value)), *Url::Parse("http://api.test/orders/")}}};
}

// These give the error in place of the text.
std::string UrlWith(std::string_view value, std::string_view url) {
  const absl::StatusOr<Url> filled =
      FillUrl({.url = Secret(std::string(url))}, *Url::Parse("http://shop.test/"), Captured(value));
  return filled.ok() ? filled->ToString() : std::string(Message(filled.status()));
}

std::string BodyWith(std::string_view value, std::string_view type, std::string_view body) {
  config::HttpProbe probe;
  probe.headers = {{"content-type", {Secret(std::string(type))}}};
  probe.body.value = Secret(std::string(body));
  const absl::StatusOr<config::HttpProbe> filled = FillHttp(probe, Captured(value));
  return filled.ok() ? filled->body.value.Reveal() : std::string(Message(filled.status()));
}

TEST(VariablesTest, AValueIsOnePartOfAUrl) {
  EXPECT_EQ(UrlWith("a/b?c&d#e", "/${v}?q=${v}"),
            "http://shop.test/a%2Fb%3Fc%26d%23e?q=a%2Fb%3Fc%26d%23e");
  EXPECT_EQ(UrlWith("..", "/a?q=${v}"), "http://shop.test/a?q=..");
  EXPECT_EQ(UrlWith("..", "/a/${v}"),
            "the value of v cannot stand in a URL's path, as it is . or ..");
}

TEST(VariablesTest, ALinkIsRelativeToItsSource) {
  EXPECT_EQ(UrlWith("7", "${v}/items"), "http://api.test/orders/7/items");
  EXPECT_EQ(UrlWith("7?a=1", "${v}&b=2"), "http://api.test/orders/7?a=1&b=2");
  EXPECT_EQ(UrlWith("7?a=1", "${v}/items"),
            "the value of v cannot stand in front of the rest of the URL, as it has a query");
}

TEST(VariablesTest, AValueIsOneJsonValue) {
  EXPECT_EQ(BodyWith(R"(a"\)", "application/json", R"(["\"${v}", ${v}])"),
            R"(["\"a\"\\", "a\"\\"])");
  EXPECT_EQ(BodyWith("-1.5e3", "application/json", R"(["\\", ${v}])"), R"(["\\", -1.5e3])");
  EXPECT_EQ(BodyWith("null", "application/json", "${v}"), R"("null")");
}

TEST(VariablesTest, TheContentTypeChoosesTheEscape) {
  EXPECT_EQ(BodyWith("<a&b>", "application/x-www-form-urlencoded", "v=${v}"), "v=%3Ca%26b%3E");
  EXPECT_EQ(BodyWith("<a&b>", "Text/XML ; charset=utf-8", "${v}"), "&#60;a&#38;b&#62;");
  EXPECT_EQ(BodyWith("<a&b>", "text/plain", "${v}"), "<a&b>");
  EXPECT_EQ(BodyWith("a\nb", "multipart/form-data", "${v}"),
            "the value of v cannot stand in a multipart body, as it has a line break");
}

TEST(VariablesTest, AValueIsNotSearchedForVariables) {
  EXPECT_EQ(BodyWith("${v}", "text/plain", "${v} $${v}"), "${v} ${v}");
}

TEST(VariablesTest, AnUnfitValueIsTheFaultOfWhoeverGaveIt) {
  config::HttpProbe probe;
  probe.headers = {{"X-Key", {Secret("${v}")}}};
  Variables variables = Captured("a\r\nX-Admin: 1");
  EXPECT_TRUE(absl::IsInvalidArgument(FillHttp(probe, variables).status()));
  variables["v"].source.reset();
  EXPECT_TRUE(absl::IsFailedPrecondition(FillHttp(probe, variables).status()));
}

}  // namespace
}  // namespace sloprobe::prober::journey
