#include "monitor/requests/sums_by_value.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/label_filter.h"
#include "base/status.h"

namespace sloprobe::monitor {
namespace {

constexpr size_t kLongestValue = 300;

// NaN does not.
bool FitsInLedger(double amount) { return std::abs(amount) <= slo::MinuteCount::kLargest; }

}  // namespace

ValueSums* SumsByValue::For(const Labels& series) {
  Labels labels;
  for (const std::string& name : slo_.by) labels[name] = ValueOf(series, name);
  if (sums_.size() >= slo_.max_values && !sums_.contains(labels)) {
    status_ = absl::ResourceExhaustedError(
        fmt::format("by {} gives more than {} values; narrow the selectors, or raise max_values",
                    fmt::join(slo_.by, ", "), slo_.max_values));
    return nullptr;
  }
  return &sums_.try_emplace(std::move(labels), range_).first->second;
}

absl::Status SumsByValue::Finish(const CountMinute& count, RequestCounts& counts) const {
  if (!status_.ok()) return status_;
  for (const auto& [labels, sums] : sums_) {
    const auto unset =
        std::ranges::find_if(labels, [](const auto& label) { return label.second.empty(); });
    if (!sums.has_total && unset != labels.end() &&
        std::ranges::any_of(sums_, [](const auto& other) { return other.second.has_total; }))
      return Invalid(
          "some series of good or bad events lack the label {}, which those of all events have, "
          "so `by` cannot place them",
          unset->first);
    if (!sums.has_total) continue;
    const std::string name = NameFor(labels);
    if (name.size() > slo_.name.size() + kLongestValue)
      return absl::ResourceExhaustedError(
          fmt::format("a value of by is over {} bytes long", kLongestValue));
    RequestCounts::Value& value = counts.values[name] = {labels};
    for (size_t minute = 0; minute < sums.total.size(); ++minute) {
      const std::optional<std::pair<double, double>> events = count(sums, minute);
      if (!events) continue;
      const double total = events->first * slo::Amount::kOneEvent;
      const double bad = events->second * slo::Amount::kOneEvent;
      if (!FitsInLedger(total) || !FitsInLedger(bad))
        return absl::ResourceExhaustedError("a minute has more than a hundred billion events");
      value.minutes.push_back({range_.from + static_cast<int64_t>(minute) * slo::kMinute,
                               std::llround(total), std::llround(bad)});
    }
  }
  return absl::OkStatus();
}

// Only the last value keeps its slashes, so that no two lists of values give one name.
std::string SumsByValue::NameFor(const Labels& labels) const {
  std::string name = slo_.name;
  for (const std::string& label : slo_.by) {
    std::string value = labels.at(label);
    if (&label != &slo_.by.back()) value = absl::StrReplaceAll(value, {{"%", "%25"}, {"/", "%2F"}});
    name += '/' + (value.empty() ? "(none)" : value);
  }
  return name;
}

}  // namespace sloprobe::monitor
