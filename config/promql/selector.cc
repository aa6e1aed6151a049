#include "config/promql/selector.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace sloprobe::config {
namespace {

// Words that Prometheus does not take for the name of a metric.
constexpr std::array<std::string_view, 8> kNoMetricNames = {
    "atan2", "bool", "group_left", "group_right", "ignoring", "inf", "nan", "on"};

std::string PromqlString(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c >= 0 && c < ' ' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return quoted + '"';
}

bool NeedsNoQuotes(std::string_view name, std::string_view also_allowed) {
  return !name.empty() && !absl::ascii_isdigit(name.front()) &&
         std::ranges::all_of(name, [&](char c) {
           return absl::ascii_isalnum(c) || also_allowed.find(c) != std::string_view::npos;
         });
}

}  // namespace

std::string LabelNameText(const std::string& name) {
  return NeedsNoQuotes(name, "_") ? name : PromqlString(name);
}

std::string Selector::Text() const {
  const bool plain =
      NeedsNoQuotes(metric, "_:") && std::ranges::count(kNoMetricNames, ToLower(metric)) == 0;
  std::vector<std::string> parts;
  if (!plain && !metric.empty()) parts.push_back("__name__=" + PromqlString(metric));
  for (const auto& [name, test, value] : matchers) {
    parts.push_back(fmt::format("{}{}{}", LabelNameText(name),
                                kMatcherSigns[static_cast<size_t>(test)], PromqlString(value)));
  }
  if (plain && parts.empty()) return metric;
  return fmt::format("{}{{{}}}", plain ? metric : "", fmt::join(parts, ","));
}

}  // namespace sloprobe::config
