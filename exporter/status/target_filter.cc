#include "exporter/status/target_filter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "config/re2_text.h"

namespace sloprobe::exporter {
namespace {

constexpr size_t kLongestSearch = 1000;

}  // namespace

bool TargetFilter::Takes(std::string_view parameter) {
  return parameter == "search" || parameter == "label" || parameter == "state" ||
         parameter == "alert" || parameter == "blocked_by";
}

absl::Status TargetFilter::Set(std::string_view parameter, std::string_view value) {
  if (parameter == "search") return AboutField(parameter, SetSearch(Trim(value)));
  if (parameter == "label") return labels_.Add(value);
  if (parameter == "blocked_by") {
    blocked_by_ = value;
    return absl::OkStatus();
  }
  if (parameter == "state") {
    const auto* found = std::ranges::find(kTargetStateNames, value);
    if (found == kTargetStateNames.end()) {
      return AboutField(
          parameter, Invalid("state must be down, unknown, excluded or up, not {}", Quote(value)));
    }
    state_ = static_cast<TargetState>(found - kTargetStateNames.begin());
    return absl::OkStatus();
  }
  for (const slo::Severity severity : slo::kSeverities) {
    if (value != Name(severity)) continue;
    alert_ = severity;
    return absl::OkStatus();
  }
  return AboutField(parameter, Invalid("alert must be page or ticket, not {}", Quote(value)));
}

absl::Status TargetFilter::SetSearch(std::string_view text) {
  if (text.size() > kLongestSearch) return Invalid("search is over {} bytes long", kLongestSearch);
  RE2::Options options;
  options.set_literal(true);
  options.set_case_sensitive(false);
  search_ = text.empty() ? nullptr : std::make_shared<const RE2>(ToValidUtf8(text), options);
  return absl::OkStatus();
}

bool TargetFilter::Matches(const slo::Listing& target) const {
  if (!labels_.Matches(target.labels)) return false;
  const auto has = [&](std::string_view text) {
    return RE2::PartialMatch(config::ForRe2(text), *search_);
  };
  return !search_ || has(target.name) || has(target.url) ||
         std::ranges::any_of(target.labels, [&](const auto& label) {
           return has(label.first + "=" + label.second);
         });
}

bool TargetFilter::Matches(const slo::Glance& glance) const {
  if (!blocked_by_.empty() &&
      (!glance.down_for_parent() || std::ranges::count(glance.blocked_by, blocked_by_) == 0))
    return false;
  return (!state_ || state_ == StateOf(glance)) && (!alert_ || alert_ == glance.alert());
}

bool TargetFilter::Names(std::string_view name) const {
  const auto is = [&](std::string_view text) {
    return RE2::FullMatch(config::ForRe2(text), *search_);
  };
  return search_ && (is(name) || is(name.substr(name.rfind('/') + 1)));
}

std::string TargetFilter::Describe() const {
  std::vector<std::string> terms;
  if (search_) terms.push_back(fmt::format("matching {}", Quote(search_->pattern())));
  if (state_) terms.push_back(fmt::format("now {}", Name(*state_)));
  if (alert_) terms.push_back(fmt::format("now with a {}", Name(*alert_)));
  if (!blocked_by_.empty()) terms.push_back(fmt::format("now blocked by {}", Quote(blocked_by_)));
  return fmt::to_string(fmt::join(terms, ", "));
}

}  // namespace sloprobe::exporter
