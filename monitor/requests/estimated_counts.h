#ifndef SLOPROBE_MONITOR_REQUESTS_ESTIMATED_COUNTS_H_
#define SLOPROBE_MONITOR_REQUESTS_ESTIMATED_COUNTS_H_

#include <span>
#include <string>

#include "monitor/requests/request_counts.h"

namespace sloprobe::monitor {

// CountRequests for an SLO whose queries are no sums of counters: Prometheus evaluates them once
// for each minute.
absl::StatusOr<RequestCounts> EstimateRequests(const prober::AskPrometheus& ask,
                                               const config::RequestSlo& slo,
                                               std::span<const std::string> replica_labels,
                                               slo::TimeRange range);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_ESTIMATED_COUNTS_H_
