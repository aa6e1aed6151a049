#ifndef SLOPROBE_EXPORTER_FLEET_FLEET_LIST_H_
#define SLOPROBE_EXPORTER_FLEET_FLEET_LIST_H_

#include <set>
#include <string>

#include "exporter/fleet/conversation.h"
#include "exporter/status/json_values.h"
#include "exporter/status/target_query.h"

namespace sloprobe::exporter {

// The list of targets over a whole fleet. Each member gives its counts and the places of its first
// few targets, and only those that make the page are then fetched. So the bytes between peers grow
// with the page and the peers, and not with the targets.

// The same fields as OwnAnswers::List. `query` is what `request` asks.
Json ListFleet(Conversation& conversation, const Request& request, const TargetQuery& query);

// The names of all the targets that match the filter of `request`.
std::set<std::string> NamesInFleet(Conversation& conversation, const Request& request);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_FLEET_LIST_H_
