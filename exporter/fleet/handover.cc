#include "exporter/fleet/handover.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/batches.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/status.h"
#include "exporter/fleet/member_copies.h"

namespace sloprobe::exporter {
namespace {

constexpr Millis kLookPeriod{500};
constexpr auto kPauseAfterFailure = std::chrono::seconds(3);
constexpr auto kDiskPatience = std::chrono::seconds(30);
// A pause that takes this much longer than it should was a stall, which has left a gap to fill.
constexpr auto kShortestStall = std::chrono::seconds(2);

}  // namespace

Handover::Handover(slo::SeriesRegistry& registry, const monitor::Monitor& monitor, Fleet& fleet,
                   const Clock& clock)
    : registry_(registry),
      monitor_(monitor),
      fleet_(fleet),
      clock_(clock),
      probing_since_(clock.Now()),
      awaited_(registry, fleet.shard(), fleet.has_peers(), probing_since_) {
  Publish();
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Handover::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "handover");
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  absl::Status last;
  while (!stop.stop_requested()) {
    const Roll roll = fleet_.last_roll();
    if (!roll.members().empty()) FollowRenames();
    absl::Status status;
    if (std::ranges::any_of(roll.members(),
                            [this](const SharedMember& member) { return IsNew(*member); })) {
      status = Pass(stop);
    }
    if (!status.ok() && status != last && !stop.stop_requested()) {
      Log(LogLevel::kWarn, "taking over history has stopped short, and will go on",
          {{"error", Message(status)}});
    }
    last = status;
    const Millis pause = status.ok() ? kLookPeriod : kPauseAfterFailure;
    const WallTime paused = clock_.Now();
    sleeper.wait_for(lock, stop, pause, [] { return false; });
    if (clock_.Now() - paused > pause + kShortestStall) AskAllAgain();
    if (awaited_.GiveUpIfOverdue(clock_.Now())) Publish();
  }
}

void Handover::AskAllAgain() {
  progress_.finished_with.clear();
  Publish();
}

void Handover::Publish() {
  progress_.awaited = awaited_.indexes();
  fleet_.NoteHandover(progress_);
}

// The old name of a target may have hashed to another shard.
void Handover::FollowRenames() {
  const slo::Directory::Snapshot listed = registry_.directory().All();
  if (renames_read_.lock() == listed) return;
  renames_read_ = listed;
  Heirs heirs;
  for (const auto& tracked : monitor_.Targets()) {
    const std::string former = tracked->target()->renamed_from;
    if (!former.empty() && !monitor_.Knows(former)) heirs[former] = tracked->name();
  }
  if (!std::ranges::includes(heirs_, heirs)) AskAllAgain();
  heirs_ = std::move(heirs);
}

bool Handover::IsNew(const Member& member) const {
  return !member.is_self() && !progress_.finished_with.contains(member.holding());
}

// A copy under the new name would keep our own history from moving there when the rename comes.
bool Handover::AwaitsRename(const std::string& name, const slo::CatalogEntry& entry) const {
  const slo::Directory& tracked = registry_.directory();
  return entry.tracked && !tracked.Find(name) && tracked.Find(entry.former_name);
}

absl::Status Handover::Pass(const std::stop_token& stop) {
  const std::unique_ptr<Conversation> conversation = fleet_.CallRoll();
  const size_t called = conversation->roll().members().size();
  absl::Status status = Take(*conversation, ListInheritances(*conversation), stop);
  if (!status.ok()) return status;
  awaited_.TickOff(conversation->roll());
  // TickOff may have changed the stored shard count, and the roll call the maintenance.
  status = AwaitDisk(stop);
  if (!status.ok()) return status;

  const slo::BackfillGain gain = std::exchange(gain_, {});
  if (gain.histories > 0) {
    Log(LogLevel::kInfo, "history has been taken over from peers", {{"histories", gain.histories}});
    ReturnFreeMemory();
  }
  // Replicas that track different targets always have a few new seconds for each other. If those
  // counted, each one's pass would set off the other's for ever.
  if (gain.oldest < probing_since_) ++progress_.edition;
  const bool all_answered = conversation->roll().members().size() == called;
  progress_.caught_up |= all_answered;
  progress_.finished_with.clear();
  for (const SharedMember& member : conversation->roll().members()) {
    if (!member->is_self()) progress_.finished_with.insert(member->holding());
  }
  Publish();
  return all_answered ? status : absl::UnavailableError("a peer stopped answering");
}

std::vector<slo::Inheritance> Handover::ListInheritances(Conversation& conversation) const {
  MemberCopies newcomers(conversation, [this](const Member& member) { return IsNew(member); });
  slo::Catalog catalog = newcomers.ReadCatalogOf(fleet_.shard());
  std::vector<std::string> former_names;
  for (const auto& [former, heir] : heirs_) former_names.push_back(former);
  if (!former_names.empty())
    catalog.Add(newcomers.ReadCatalog(former_names).value_or(slo::Catalog()));

  std::vector<slo::Inheritance> inheritances;
  for (const auto& [name, entry] : catalog.entries) {
    if (entry.extent.empty() || AwaitsRename(name, entry)) continue;
    const auto heir = heirs_.find(name);
    inheritances.push_back(
        {name, heir == heirs_.end() ? name : heir->second, entry.extent.range()});
  }
  return inheritances;
}

// It asks every peer, not only the new ones, so that what it takes depends on no order among them.
absl::Status Handover::Take(Conversation& conversation,
                            const std::vector<slo::Inheritance>& inheritances,
                            const std::stop_token& stop) {
  MemberCopies peers(conversation, [](const Member& member) { return !member.is_self(); });
  progress_.pending = inheritances.size();
  Publish();
  for (const std::span<const slo::Inheritance> batch :
       InBatches(inheritances, peers.batch_size())) {
    if (stop.stop_requested()) return absl::CancelledError();
    const absl::StatusOr<slo::BackfillGain> gained =
        slo::Backfill(registry_, peers, batch, probing_since_, clock_.Now());
    if (!gained.ok()) return gained.status();
    progress_.taken += gained->histories;
    gain_ = {gain_.histories + gained->histories, std::min(gain_.oldest, gained->oldest)};
    // What is taken waits in memory until it is written, so the disk sets the pace.
    if (absl::Status saved = gained->histories > 0 ? AwaitDisk(stop) : absl::OkStatus();
        !saved.ok())
      return saved;
    progress_.pending -= batch.size();
    Publish();
  }
  return absl::OkStatus();
}

absl::Status Handover::AwaitDisk(const std::stop_token& stop) {
  if (registry_.write_turns().AwaitWrite(kDiskPatience, stop)) return absl::OkStatus();
  return absl::UnavailableError("the store is not being written");
}

}  // namespace sloprobe::exporter
