#ifndef SLOPROBE_EXPORTER_SELF_READINGS_H_
#define SLOPROBE_EXPORTER_SELF_READINGS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "base/time.h"
#include "monitor/discovery/discovery.h"
#include "monitor/requests/prometheus_health.h"
#include "monitor/shard.h"
#include "slo/store/store.h"

namespace sloprobe::exporter {

// As of the last roll call.
struct FleetReadings {
  size_t answering = 0;
  size_t missing = 0;
  bool complete = false;
  size_t handover_pending = 0;
  uint64_t handover_taken = 0;
  std::optional<bool> removable;  // Only while it is retiring.
};

// How sloprobe's parts are doing, besides what the monitor knows. The metrics and the page show it.
struct SelfReadings {
  struct Reload {
    std::string error;  // Empty if the last one succeeded.
    WallTime last_success;
    size_t invalid_target_files = 0;
    size_t invalid_slo_files = 0;
    size_t skipped_slos = 0;
  };

  std::string page_url;     // Where users reach the status page. It ends in a slash.
  std::string grafana_url;  // It does not, and may be empty.
  monitor::Shard shard;
  uint64_t shard_hash = 0;  // Of the flags that choose this process's targets.
  Reload reload;
  std::array<size_t, 3> in_flight{};             // By Lane.
  std::array<uint64_t, 5> on_demand_requests{};  // By Outcome.
  uint64_t unknown_modules = 0;
  std::optional<slo::StoreHealth> store;
  std::optional<monitor::DiscoveryHealth> discovery;
  std::optional<FleetReadings> fleet;
  std::optional<monitor::PrometheusHealth> prometheus;
  size_t declared_windows = 0;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SELF_READINGS_H_
