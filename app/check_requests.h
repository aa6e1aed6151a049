#ifndef SLOPROBE_APP_CHECK_REQUESTS_H_
#define SLOPROBE_APP_CHECK_REQUESTS_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "config/request_slo.h"
#include "monitor/requests/request_counts.h"

namespace sloprobe::app {

// What `sloprobe check` shows of an SLO on requests: the series that match, and the last hour.
struct RequestCheck {
  static RequestCheck Run(const config::PrometheusSource& source, const config::RequestSlo& slo,
                          std::string name, WallTime now);

  int exit_code() const;
  std::string Text() const;
  std::string Json() const;

  std::string name;
  slo::Counting counting = slo::Counting::kExact;
  slo::TimeRange range;
  monitor::RequestCounts counts;
  std::string error;
  std::vector<std::string> warnings;
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CHECK_REQUESTS_H_
