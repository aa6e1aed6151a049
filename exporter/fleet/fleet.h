#ifndef SLOPROBE_EXPORTER_FLEET_FLEET_H_
#define SLOPROBE_EXPORTER_FLEET_FLEET_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/clock.h"
#include "base/guarded.h"
#include "config/config.h"
#include "exporter/fleet/address_book.h"
#include "exporter/fleet/conversation.h"
#include "exporter/fleet/member.h"
#include "exporter/fleet/tracked_names.h"
#include "exporter/self_readings.h"
#include "exporter/server/router.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// This process and its peers. There is no membership and no leader: whoever needs the fleet calls
// the roll, by asking every address of the configured names who is there, and goes on to ask those
// who answered. Each roll call also merges in any declared maintenance that a peer has and we lack.
// A thread calls the roll every two seconds, so that maintenance spreads with nobody looking.
//
// Safe on any thread. Only CallRoll waits for a peer.
class Fleet {
 public:
  // The registry and the clock must outlive it.
  Fleet(slo::SeriesRegistry& registry, monitor::Shard shard, const Clock& clock,
        std::function<SelfReadings()> read_self);
  ~Fleet() { Stop(); }

  // Adds a route under /api/v1/peer/, for peers and for this process alike. Before Start.
  void AddPeerRoute(Router& router, std::string_view route, Pace pace, const Handler& handler);
  // Those of the roll call.
  void AddRoutes(Router& router);

  void Configure(const std::optional<config::PeerSettings>& settings);
  // Call once the server answers.
  void Start();
  // From now on no peer is waited for.
  void Stop() { stop_.request_stop(); }

  bool has_peers() const { return state_.Lock()->peers != nullptr; }
  // Never null. A peer that failed the last roll call gets only a short wait.
  std::unique_ptr<Conversation> CallRoll();
  // Has the peers call the roll at once.
  static void Alert(Conversation& conversation);

  // That of the thread. It is empty until the first has ended.
  Roll last_roll() const { return state_.Lock()->last_roll; }
  // What a peer tracked at the last roll call. Null unless its shard overlaps this one.
  std::shared_ptr<const TrackedNames> NamesOf(const std::string& run) const;
  // Absent without peers.
  std::optional<FleetReadings> readings() const;
  // Fails for a retiring process whose past has not all been taken over.
  absl::Status readiness() const;
  const monitor::Shard& shard() const { return shard_; }

  HandoverProgress handover() const { return state_.Lock()->handover; }
  void NoteHandover(HandoverProgress progress) { state_.Lock()->handover = std::move(progress); }

 private:
  struct Peers {
    config::PeerSettings settings;
    std::vector<std::shared_ptr<AddressBook>> books;  // One for each name.
  };
  struct State {
    std::shared_ptr<const Peers> peers;
    std::set<std::string> own_addresses;
    std::weak_ptr<const std::vector<slo::ListedHistory>> hashed;
    std::shared_ptr<const TrackedNames> own_names;  // Those of `hashed`.
    // These two are by run. The second has its digest and ours, as of the last merge.
    std::map<std::string, std::shared_ptr<const TrackedNames>> peer_names;
    std::map<std::string, std::pair<uint64_t, uint64_t>> merged_maintenance;
    Roll last_roll;
    HandoverProgress handover;
    bool removable = false;
  };

  Member Self();
  std::shared_ptr<const TrackedNames> OwnNames();
  std::vector<PeerQuestion> RollCallQuestions(const Peers& peers, bool hurried, Roll& roll) const;
  void CallRoll(Conversation& conversation, bool hurried);
  void MergeMaintenance(Conversation& conversation);
  void FetchNames(Conversation& conversation);
  void NoteRoll(const Roll& roll);
  void KeepInTouch();
  void Wake();

  slo::SeriesRegistry& registry_;
  const monitor::Shard shard_;
  const WallTime started_;
  const std::function<SelfReadings()> read_self_;
  Router own_routes_;
  Guarded<State> state_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool wanted_now_ = false;
  std::stop_source stop_;
  std::jthread thread_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_FLEET_H_
