#ifndef SLOPROBE_PROBER_CLIENT_PROMETHEUS_SESSION_H_
#define SLOPROBE_PROBER_CLIENT_PROMETHEUS_SESSION_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "config/request_slo.h"
#include "prober/client/curl_client.h"
#include "prober/client/prometheus_answer.h"

namespace sloprobe::prober {

// PromQL, evaluated at `end` or, with a step, at each step from `start` up to that.
struct PrometheusQuery {
  std::string text;
  WallTime end;
  WallTime start;
  Millis step{};
};

// Blocks. Its errors are those of ReadPrometheusAnswer.
using AskPrometheus =
    std::function<absl::StatusOr<std::vector<TimeSeries>>(const PrometheusQuery&)>;

// Queries to the Prometheus of a configuration, one at a time. They keep their connection, and so
// mostly stay with one of several servers behind one address.
class PrometheusSession {
 public:
  static constexpr size_t kLargestAnswer = size_t{32} << 20;

  // As AskPrometheus. It is Cancelled as soon as `stop` is requested.
  absl::StatusOr<std::vector<TimeSeries>> Ask(const config::PrometheusSource& source,
                                              const PrometheusQuery& query,
                                              const std::stop_token& stop = {});

  // If the last answer said that the server is busy: for how long, which may be zero.
  std::optional<Duration> busy_for() const { return busy_for_; }

 private:
  CurlClient client_;
  std::optional<Duration> busy_for_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_PROMETHEUS_SESSION_H_
