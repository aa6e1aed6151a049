#ifndef SLOPROBE_CONFIG_PROMQL_SELECTOR_H_
#define SLOPROBE_CONFIG_PROMQL_SELECTOR_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace sloprobe::config {

struct LabelMatcher {
  enum class Test { kEqual, kNotEqual, kMatches, kNotMatches };

  auto operator<=>(const LabelMatcher&) const = default;

  std::string name;
  Test test = Test::kEqual;
  std::string value;  // Plain text, or a pattern for the last two tests.
};

// In the order of LabelMatcher::Test.
inline constexpr std::array<std::string_view, 4> kMatcherSigns = {"=", "!=", "=~", "!~"};

// In quotes if it needs them, which only Prometheus 3 reads.
std::string LabelNameText(const std::string& name);

// A series selector of PromQL. Every query that sloprobe builds is written from these, so no label
// value can become syntax.
struct Selector {
  auto operator<=>(const Selector&) const = default;

  // As Prometheus 2 and 3 both read it, unless a name needs the quotes of version 3.
  std::string Text() const;

  std::string metric;  // May be empty.
  std::vector<LabelMatcher> matchers;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_PROMQL_SELECTOR_H_
