#ifndef SLOPROBE_EXPORTER_METRICS_ROUTES_H_
#define SLOPROBE_EXPORTER_METRICS_ROUTES_H_

#include <functional>

#include "absl/status/status.h"
#include "base/clock.h"
#include "exporter/metrics/self_metrics.h"
#include "exporter/server/router.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// /metrics. What it borrows must outlive the server.
void AddMetricsRoute(Router& router, const slo::Directory& directory,
                     const monitor::Monitor& monitor, const Clock& clock,
                     std::function<SelfReadings()> read_self);

// Liveness, which fails only while `stuck` says so, and readiness, which fails with the status.
void AddHealthRoutes(Router& router, const std::function<bool()>& stuck,
                     const std::function<absl::Status()>& readiness);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_ROUTES_H_
