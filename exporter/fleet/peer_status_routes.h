#ifndef SLOPROBE_EXPORTER_FLEET_PEER_STATUS_ROUTES_H_
#define SLOPROBE_EXPORTER_FLEET_PEER_STATUS_ROUTES_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "exporter/fleet/conversation.h"
#include "exporter/fleet/fleet.h"
#include "exporter/server/router.h"
#include "exporter/status/own_answers.h"

namespace sloprobe::exporter {

// Adds what a peer asks in order to show this process's targets: `places` and `rows` for the list,
// `target` and `badge`, and those that choose a speaker. What `own` borrows must outlive the
// router.
void AddPeerStatusRoutes(Router& router, Fleet& fleet, const OwnAnswers& own);

// Puts `question` to each member whose shard has `name`, until one tracks it, and gives its answer.
// One that lacks the text `sign` is not a sloprobe's.
// NotFound if none does, and Unavailable if none of them is there to say.
absl::StatusOr<Response> AskOwner(Conversation& conversation, std::string_view name,
                                  PeerQuestion question, std::string_view sign, Duration patience);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_PEER_STATUS_ROUTES_H_
