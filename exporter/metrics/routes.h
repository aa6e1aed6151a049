#ifndef SLOPROBE_EXPORTER_METRICS_ROUTES_H_
#define SLOPROBE_EXPORTER_METRICS_ROUTES_H_

#include <functional>

#include "base/clock.h"
#include "exporter/metrics/self_metrics.h"
#include "exporter/server/router.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// /metrics. The monitor and the clock must outlive the server.
void AddMetricsRoute(Router& router, const monitor::Monitor& monitor, const Clock& clock,
                     std::function<SelfReadings()> read_self);

// Liveness, which fails only while `stuck` says so, and readiness. A server starts only once
// everything is loaded, so to answer at all is to be ready.
void AddHealthRoutes(Router& router, const std::function<bool()>& stuck);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_ROUTES_H_
