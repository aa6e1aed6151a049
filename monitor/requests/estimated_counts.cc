#include "monitor/requests/estimated_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "monitor/requests/counter_queries.h"
#include "monitor/requests/sums_by_value.h"

namespace sloprobe::monitor {
namespace {

// What a minute weighs where only its ratio is known.
constexpr double kEventsForRatio = 1000;

// For a ratio, `total` counts the series that have a number, so that they can be averaged.
absl::Status AddEstimates(const prober::AskPrometheus& ask, const std::string& query,
                          MinuteSums ValueSums::* side, bool is_ratio,
                          std::span<const std::string> replica_labels, slo::TimeRange range,
                          SumsByValue& by_value, RequestCounts& counts) {
  auto answer = ask({query, range.to, range.from + slo::kMinute, slo::kMinute});
  if (!answer.ok()) return answer.status();
  if (answer->size() > kMostSeries)
    return absl::ResourceExhaustedError(
        fmt::format("a query gives {} series, and the limit is {}", answer->size(), kMostSeries));
  // No traffic makes a ratio NaN, and that minute is known.
  for (const auto& [labels, points] : *answer) {
    ValueSums* const sums = by_value.For(labels);
    if (sums == nullptr) break;
    sums->has_total |= is_ratio || side == &ValueSums::total;
    for (const auto& point : points) (sums->*side).NoteKnown(point.time);
    counts.samples += points.size();
  }
  RequestCounts::Match& match = counts.matches.emplace_back(RequestCounts::Match{query});
  for (const Counter& series : JoinReplicas(*std::move(answer), replica_labels)) {
    ValueSums* const sums = by_value.For(series.labels);
    if (sums == nullptr) break;
    double sum = 0;
    for (const auto& [time, value] : series.points) {
      const double amount =
          is_ratio ? std::clamp(value, 0.0, 1.0) : std::max(value, 0.0) * ToSeconds(slo::kMinute);
      (sums->*side).Add(time, amount);
      if (is_ratio) sums->total.Add(time, 1);
      sum += amount;
    }
    match.series.emplace_back(series.labels,
                              is_ratio ? sum / static_cast<double>(series.points.size()) : sum);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RequestCounts> EstimateRequests(const prober::AskPrometheus& ask,
                                               const config::RequestSlo& slo,
                                               std::span<const std::string> replica_labels,
                                               slo::TimeRange range) {
  const auto& events = std::get<config::EstimatedEvents>(slo.events);
  const bool is_ratio = events.total.empty();
  RequestCounts counts = {.lacking = is_ratio ? events.part : events.total};
  SumsByValue by_value(slo, range);
  absl::Status status;
  if (!is_ratio)
    status = AddEstimates(ask, events.total, &ValueSums::total, false, replica_labels, range,
                          by_value, counts);
  if (status.ok())
    status = AddEstimates(ask, events.part, &ValueSums::part, is_ratio, replica_labels, range,
                          by_value, counts);
  const auto count = [&](const ValueSums& sums,
                         size_t minute) -> std::optional<std::pair<double, double>> {
    const bool needs_part = is_ratio || events.part_is_good;
    if ((!is_ratio && !sums.total.known(minute)) || (needs_part && !sums.part.known(minute)))
      return std::nullopt;
    const double scale =
        is_ratio && sums.total.events(minute) > 0 ? kEventsForRatio / sums.total.events(minute) : 1;
    const double total = scale * sums.total.events(minute);
    const double part = scale * sums.part.events(minute);
    return std::pair(total, events.part_is_good ? total - part : part);
  };
  if (status.ok()) status = by_value.Finish(count, counts);
  if (!status.ok()) return status;
  return counts;
}

}  // namespace sloprobe::monitor
