#ifndef SLOPROBE_EXPORTER_STATUS_RELATIONS_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_RELATIONS_JSON_H_

#include "exporter/status/json_values.h"
#include "slo/glance.h"
#include "slo/history.h"

namespace sloprobe::exporter {

// What the status API says of composites and dependencies.

// Adds the fields of a row.
void AddRelations(const slo::History& history, const slo::Glance& glance, Json& json);

// These two are of the SLO window, for a target's own answer.
Json MembersJson(const slo::History& history, WallTime now);
Json DependenciesJson(const slo::History& history, const slo::Glance& glance, WallTime now);

Json ParentCostJson(const slo::ParentCost& parent);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_RELATIONS_JSON_H_
