#include "base/label_filter.h"

#include <algorithm>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe {

absl::Status LabelFilter::Add(std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view name = Trim(text.substr(0, equals));
  if (name.empty() || equals == std::string_view::npos) {
    return AboutField("label", Invalid("label must be NAME=VALUE, not {}", Quote(text)));
  }
  terms_.emplace_back(name, text.substr(equals + 1));
  return absl::OkStatus();
}

bool LabelFilter::Matches(const Labels& labels) const {
  return std::ranges::all_of(
      terms_, [&](const Term& term) { return ValueOf(labels, term.first) == term.second; });
}

std::string_view ValueOf(const Labels& labels, std::string_view name) {
  const auto found = labels.find(name);
  return found == labels.end() ? std::string_view() : found->second;
}

}  // namespace sloprobe
