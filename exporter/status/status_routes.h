#ifndef SLOPROBE_EXPORTER_STATUS_STATUS_ROUTES_H_
#define SLOPROBE_EXPORTER_STATUS_STATUS_ROUTES_H_

#include <functional>

#include "base/clock.h"
#include "exporter/self_readings.h"
#include "exporter/server/router.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// The status page at /, its API and the badges. What it borrows must outlive the server.
void AddStatusRoutes(Router& router, const slo::SeriesRegistry& registry,
                     const monitor::Monitor& monitor, const Clock& clock,
                     std::function<SelfReadings()> read_self);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_STATUS_ROUTES_H_
