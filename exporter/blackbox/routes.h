#ifndef SLOPROBE_EXPORTER_BLACKBOX_ROUTES_H_
#define SLOPROBE_EXPORTER_BLACKBOX_ROUTES_H_

#include <functional>

#include "absl/status/status.h"
#include "exporter/blackbox/probe_service.h"
#include "exporter/server/router.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// /probe, /logs, /probes, /config and /-/reload. `reload` runs on the slow worker. The service and
// the monitor must outlive the server.
void AddBlackboxRoutes(Router& router, ProbeService& probes, const monitor::Monitor& monitor,
                       std::function<absl::Status()> reload);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_ROUTES_H_
