#include "config/promql/bucket_bounds.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/text.h"

namespace sloprobe::config::promql {
namespace {

// The shortest digits that read back as `number`.
std::string DigitsOf(double number, std::chars_format format) {
  std::array<char, 400> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, format).ptr};
}

std::string WithAnyZerosAfter(std::string digits) {
  const size_t point = digits.find('.');
  return point == std::string::npos ? digits + "([.]0*)?" : digits.replace(point, 1, "[.]") + "0*";
}

// Nothing unless `bound` is a number. PromQL anchors a pattern at both ends.
std::optional<std::string> SpellingsOf(std::string_view bound) {
  const std::string text = ToLower(bound.substr(bound.starts_with('+') ? 1 : 0));
  if (text == "inf" || text == "infinity") return "[+]?[Ii]nf(inity)?";
  const std::optional<double> number = ParseNumber(text);
  if (!number) return std::nullopt;
  const std::string sign = *number < 0 ? "-" : "";
  std::string pattern =
      sign + WithAnyZerosAfter(DigitsOf(std::abs(*number), std::chars_format::fixed));

  const std::string scientific = DigitsOf(std::abs(*number), std::chars_format::scientific);
  const size_t e = scientific.find('e');
  const int64_t exponent = ParseInteger(scientific.substr(e + 2)).value_or(0);
  // No client writes an exponent for a number nearer to 1, and the pattern is shown to people.
  if (exponent >= 3 || text.find('e') != std::string::npos) {
    pattern += fmt::format("|{}{}[eE]{}0*{}", sign, WithAnyZerosAfter(scientific.substr(0, e)),
                           scientific[e + 1] == '-' ? "-" : "[+]?", exponent);
  }
  return pattern;
}

}  // namespace

Selector WithAnyBoundSpelling(Selector selector) {
  using Test = LabelMatcher::Test;
  for (auto& [name, test, value] : selector.matchers) {
    if (name != "le" || (test != Test::kEqual && test != Test::kNotEqual)) continue;
    if (std::optional<std::string> pattern = SpellingsOf(value)) {
      test = test == Test::kEqual ? Test::kMatches : Test::kNotMatches;
      value = *std::move(pattern);
    }
  }
  return selector;
}

std::string WithAnyBoundSpelling(std::string_view query, const Expression& parsed) {
  return ReplaceSelectors(query, parsed, [](const Selector& selector) {
    return WithAnyBoundSpelling(selector).Text();
  });
}

}  // namespace sloprobe::config::promql
