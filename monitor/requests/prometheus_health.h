#ifndef SLOPROBE_MONITOR_REQUESTS_PROMETHEUS_HEALTH_H_
#define SLOPROBE_MONITOR_REQUESTS_PROMETHEUS_HEALTH_H_

#include <cstdint>
#include <string>

namespace sloprobe::monitor {

struct PrometheusHealth {
  uint64_t answered = 0;  // Queries.
  uint64_t failed = 0;
  std::string outage;  // Why the newest read got no usable answer, if that was the server's doing.
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_PROMETHEUS_HEALTH_H_
