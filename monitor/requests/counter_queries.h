#ifndef SLOPROBE_MONITOR_REQUESTS_COUNTER_QUERIES_H_
#define SLOPROBE_MONITOR_REQUESTS_COUNTER_QUERIES_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "config/promql/selector.h"
#include "monitor/requests/counter.h"
#include "prober/client/prometheus_session.h"

namespace sloprobe::monitor {

inline constexpr size_t kMostSeries = 10'000;  // For one selector, in one read.

// The counters of each of `selectors`, with all that it takes to count their rises in `range`. That
// is one query for each, and two more if some are new or back.
absl::StatusOr<std::vector<std::vector<Counter>>> FetchCounters(
    const prober::AskPrometheus& ask, std::span<const config::Selector> selectors,
    std::span<const std::string> replica_labels, slo::TimeRange range, WallTime now);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_COUNTER_QUERIES_H_
