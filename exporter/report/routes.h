#ifndef SLOPROBE_EXPORTER_REPORT_ROUTES_H_
#define SLOPROBE_EXPORTER_REPORT_ROUTES_H_

#include "base/clock.h"
#include "exporter/fleet/fleet_copies.h"
#include "exporter/server/router.h"

namespace sloprobe::exporter {

// Adds /api/v1/report. The clock must outlive the router.
void AddReportRoutes(Router& router, const HistoryParts& parts, const Clock& clock);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_REPORT_ROUTES_H_
