#ifndef SLOPROBE_EXPORTER_STATUS_STATUS_ROUTES_H_
#define SLOPROBE_EXPORTER_STATUS_STATUS_ROUTES_H_

#include <functional>

#include "exporter/fleet/fleet.h"
#include "exporter/self_readings.h"
#include "exporter/server/router.h"
#include "exporter/status/own_answers.h"

namespace sloprobe::exporter {

struct StatusParts {
  OwnAnswers own;
  Fleet& fleet;
  std::function<SelfReadings()> read_self;
  bool maintenance_writable = false;
};

// The status page at /, its API and the badges. What it borrows must outlive the server.
void AddStatusRoutes(Router& router, const StatusParts& parts);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_STATUS_ROUTES_H_
