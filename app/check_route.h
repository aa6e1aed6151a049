#ifndef SLOPROBE_APP_CHECK_ROUTE_H_
#define SLOPROBE_APP_CHECK_ROUTE_H_

#include <chrono>
#include <string_view>

#include "exporter/fleet/fleet.h"
#include "exporter/server/router.h"
#include "monitor/discovery/discovery.h"
#include "monitor/monitor.h"
#include "monitor/requests/request_monitor.h"
#include "prober/engine.h"

namespace sloprobe::app {

inline constexpr std::string_view kCheckPath = "/api/v1/check";
inline constexpr auto kLongestRemoteCheck = std::chrono::seconds(90);

// What it borrows must outlive the server.
struct CheckParts {
  prober::Engine& engine;
  const slo::Directory& directory;
  const monitor::Monitor& monitor;
  const monitor::Discovery& discovery;
  exporter::Fleet& fleet;
  const monitor::RequestMonitor& requests;
};

// The server's half of `sloprobe check --server`. A target's name is probed by the process that
// tracks it. Anything else is a URL, which is probed here, and only as /probe would allow.
void AddCheckRoutes(exporter::Router& router, const CheckParts& parts);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CHECK_ROUTE_H_
