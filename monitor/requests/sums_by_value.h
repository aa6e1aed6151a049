#ifndef SLOPROBE_MONITOR_REQUESTS_SUMS_BY_VALUE_H_
#define SLOPROBE_MONITOR_REQUESTS_SUMS_BY_VALUE_H_

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "config/request_slo.h"
#include "monitor/requests/counter.h"
#include "monitor/requests/request_counts.h"

namespace sloprobe::monitor {

// The sums of one value of `by`.
struct ValueSums {
  explicit ValueSums(slo::TimeRange range) : total(range), part(range) {}

  MinuteSums total;
  MinuteSums part;
  bool has_total = false;
};

// Adds up the series of one SLO, apart for each value of its `by`. The SLO must outlive it.
class SumsByValue {
 public:
  // Gives the total and the bad events of a minute, if it is known.
  using CountMinute =
      std::function<std::optional<std::pair<double, double>>(const ValueSums&, size_t minute)>;

  SumsByValue(const config::RequestSlo& slo, slo::TimeRange range) : slo_(slo), range_(range) {}

  // Null past the limit, which then fails the whole.
  ValueSums* For(const Labels& series);

  // Sets the values of `counts`.
  absl::Status Finish(const CountMinute& count, RequestCounts& counts) const;

 private:
  std::string NameFor(const Labels& labels) const;

  const config::RequestSlo& slo_;
  const slo::TimeRange range_;
  std::map<Labels, ValueSums> sums_;
  absl::Status status_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_SUMS_BY_VALUE_H_
