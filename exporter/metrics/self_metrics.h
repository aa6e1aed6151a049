#ifndef SLOPROBE_EXPORTER_METRICS_SELF_METRICS_H_
#define SLOPROBE_EXPORTER_METRICS_SELF_METRICS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "monitor/discovery/discovery.h"
#include "monitor/monitor.h"
#include "slo/store/store.h"

namespace sloprobe::exporter {

// How sloprobe's parts are doing, besides what the monitor knows.
struct SelfReadings {
  struct Reload {
    bool succeeded = true;
    WallTime last_success;
    size_t invalid_target_files = 0;
  };

  Reload reload;
  std::array<size_t, 3> in_flight{};             // By Lane.
  std::array<uint64_t, 5> on_demand_requests{};  // By Outcome.
  uint64_t unknown_modules = 0;
  std::optional<slo::StoreHealth> store;
  std::optional<monitor::DiscoveryHealth> discovery;
};

// The series about sloprobe itself, in Prometheus's text format.
std::string FormatSelfMetrics(const monitor::Monitor& monitor, const SelfReadings& readings);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_SELF_METRICS_H_
