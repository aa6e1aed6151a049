#ifndef SLOPROBE_EXPORTER_FLEET_FLEET_ROUTE_H_
#define SLOPROBE_EXPORTER_FLEET_FLEET_ROUTE_H_

#include "base/clock.h"
#include "exporter/fleet/fleet.h"
#include "exporter/server/router.h"

namespace sloprobe::exporter {

// Adds /api/v1/fleet, which shows a roll call. The other arguments must outlive the router.
void AddFleetRoute(Router& router, Fleet& fleet, const Clock& clock);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_FLEET_ROUTE_H_
