#include "config/template.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace sloprobe::config {
namespace {

// The text with each variable as <NAME>.
std::string Outline(std::string_view text) {
  const auto pieces = ParseTemplate(text);
  if (!pieces.ok()) return "refused";
  std::string outline;
  for (const auto& [word, is_variable] : *pieces) {
    EXPECT_FALSE(word.empty()) << text;
    outline.append(is_variable ? "<" : "").append(word).append(is_variable ? ">" : "");
  }
  return outline;
}

TEST(TemplateTest, FindsVariablesAmongText) {
  EXPECT_EQ(Outline(""), "");
  EXPECT_EQ(Outline("${a}${b.c-d_1}"), "<a><b.c-d_1>");
  EXPECT_EQ(Outline(R"({"a": ${a}})"), R"({"a": <a>})");
}

TEST(TemplateTest, ADollarIsPlainUnlessItOpensAVariable) {
  EXPECT_EQ(Outline("$a $$ {a} $"), "$a $$ {a} $");
  EXPECT_EQ(Outline("$${a} ${a}"), "${a} <a>");
  EXPECT_EQ(Outline("$${${a}}"), "${<a>}");
  EXPECT_EQ(Outline("$${"), "${");
}

TEST(TemplateTest, RefusesWhatIsNoName) {
  for (const std::string_view text : {"${", "${a", "${}", "${a b}", "${a:-b}", "${${a}}"}) {
    EXPECT_EQ(Outline(text), "refused") << text;
  }
}

}  // namespace
}  // namespace sloprobe::config
