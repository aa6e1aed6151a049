#ifndef SLOPROBE_EXPORTER_MAINTENANCE_ROUTES_H_
#define SLOPROBE_EXPORTER_MAINTENANCE_ROUTES_H_

#include "base/clock.h"
#include "exporter/fleet/fleet.h"
#include "exporter/server/router.h"
#include "monitor/monitor.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// What it borrows must outlive the server.
struct MaintenanceParts {
  slo::SeriesRegistry& registry;
  const monitor::Monitor& monitor;
  Fleet& fleet;
  const Clock& clock;
  bool writable = false;
};

// Adds /api/v1/maintenance, and the routes under it.
void AddMaintenanceRoutes(Router& router, const MaintenanceParts& parts);

// Whether a browser sent it for a page of another origin. Other clients send neither header.
bool IsFromAnotherSite(const Request& request);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_MAINTENANCE_ROUTES_H_
