#ifndef SLOPROBE_EXPORTER_FLEET_SPEAKERS_H_
#define SLOPROBE_EXPORTER_FLEET_SPEAKERS_H_

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "exporter/fleet/conversation.h"
#include "exporter/fleet/fleet.h"
#include "exporter/server/router.h"
#include "exporter/status/own_answers.h"

namespace sloprobe::exporter {

// Whose word the page shows for a target that several members track. It is the first on the roll,
// unless a later one has the target in worse trouble: any replica can page, and the page that an
// alert links to must then show why.
struct Speakers {
  std::vector<SharedMember> members;        // In the order of the roll.
  std::map<uint64_t, SharedMember> claims;  // Those exceptions, by the StableHash of the name.
};

// Whether two members could track the same name.
bool SharesNames(const SharedMember& a, const SharedMember& b);

Speakers ChooseSpeakers(Conversation& conversation);

// The members whose shards have `name`, with its speaker first.
std::vector<SharedMember> OwnersOf(Conversation& conversation, std::string_view name);

// Adds the routes that these two ask. What `own` borrows must outlive the router.
void AddTroubleRoutes(Router& router, Fleet& fleet, const OwnAnswers& own);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_SPEAKERS_H_
