#ifndef SLOPROBE_EXPORTER_FLEET_CONVERSATION_H_
#define SLOPROBE_EXPORTER_FLEET_CONVERSATION_H_

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/fleet/member.h"
#include "exporter/fleet/roll.h"
#include "exporter/server/message.h"
#include "exporter/server/router.h"
#include "prober/client/curl_client.h"

namespace sloprobe::exporter {

// A question for the route /api/v1/peer/ROUTE of one member.
struct PeerQuestion {
  SharedMember member;
  std::string_view route;
  Fields query;
  std::string body;
  std::optional<Duration> patience;  // If it is to have less than the others.
};

// The questions that go into one answer of a fleet. This process is asked like any other, though
// with no network. A member that fails a question is dropped from the roll, so it costs one wait
// and is named as missing. For one thread.
class Conversation {
 public:
  // Says whether the answer could be used. It may also throw a Json::exception.
  using Reader = std::function<bool(const SharedMember&, Response&)>;

  // `own_routes` must outlive it. Once `stop` is requested, no peer is waited for.
  Conversation(const Router& own_routes, std::stop_token stop)
      : own_routes_(own_routes), stop_(std::move(stop)) {}

  // Asks the peers all at once. `read` gets, in order, the answers that are 200, and with
  // `reads_errors` an ApiError too. False if any member was dropped.
  bool Ask(const std::vector<PeerQuestion>& questions, Duration patience, const Reader& read,
           bool reads_errors = false);

  Roll& roll() { return roll_; }
  const Roll& roll() const { return roll_; }

 private:
  std::vector<absl::StatusOr<Response>> Exchange(const std::vector<PeerQuestion>& questions,
                                                 Duration patience);
  Response AskSelf(const PeerQuestion& question) const;

  const Router& own_routes_;
  const std::stop_token stop_;
  std::optional<prober::CurlClient> client_;  // Made for the first peer.
  Roll roll_;
};

// The answer of a call that has finished, or why there is none.
absl::StatusOr<Response> ResponseOf(prober::HttpCall& call);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_CONVERSATION_H_
