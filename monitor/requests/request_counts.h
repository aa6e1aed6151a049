#ifndef SLOPROBE_MONITOR_REQUESTS_REQUEST_COUNTS_H_
#define SLOPROBE_MONITOR_REQUESTS_REQUEST_COUNTS_H_

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "config/request_slo.h"
#include "prober/client/prometheus_session.h"
#include "slo/minute_count.h"

namespace sloprobe::monitor {

// What Prometheus has of one configured SLO in a range.
struct RequestCounts {
  // One of the SLOs that `by` splits it into, or the only one.
  struct Value {
    Labels labels;
    std::vector<slo::MinuteCount> minutes;  // Only those that are known.
  };
  // A selector or query, and the events in the range of each series that it gave.
  struct Match {
    std::string query;
    std::vector<std::pair<Labels, double>> series;
  };

  std::map<std::string, Value> values;  // By the name of their SLO.
  std::vector<Match> matches;
  std::string lacking;  // With no values: the selector or query that gave nothing.
  size_t samples = 0;   // In the largest answer.
};

// `range` is of whole minutes that are over by `now`. Its errors are those of `ask`, and
// ResourceExhausted past a limit of ours.
absl::StatusOr<RequestCounts> CountRequests(const prober::AskPrometheus& ask,
                                            const config::RequestSlo& slo,
                                            std::span<const std::string> replica_labels,
                                            slo::TimeRange range, WallTime now);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_REQUEST_COUNTS_H_
