#include "exporter/fleet/relations_thread.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/log.h"
#include "exporter/fleet/owner_copies.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kPatienceWithRelations = std::chrono::seconds(2);
constexpr Millis kLongestRelationsPause = std::chrono::seconds(1);
// Verdicts that fall due within this are taken together.
constexpr Millis kShortestRelationsPause{50};

}  // namespace

RelationsThread::RelationsThread(slo::SeriesRegistry& registry, Fleet& fleet, const Clock& clock)
    : registry_(registry),

      fleet_(fleet),
      clock_(clock),
      relations_(registry, clock, fleet.shard()),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void RelationsThread::Configure(std::shared_ptr<const config::Config> config) {
  std::unique_lock lock(mutex_);
  config_ = std::move(config);
  changed_.notify_all();
  changed_.wait_for(lock, kPatienceWithRelations, [&] { return applied_ == config_; });
}

void RelationsThread::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "relations");
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return config_ != nullptr; });
  while (!stop.stop_requested()) {
    const std::shared_ptr<const config::Config> config = config_;
    lock.unlock();
    const WallTime due = Turn(config);
    lock.lock();
    if (due == monitor::kAtOnce) continue;
    applied_ = config;
    changed_.notify_all();
    const Millis pause =
        std::clamp(due - clock_.Now(), kShortestRelationsPause, kLongestRelationsPause);
    changed_.wait_for(lock, stop, pause, [&] { return config_ != config; });
  }
}

WallTime RelationsThread::Turn(const std::shared_ptr<const config::Config>& config) {
  if (!relations_.HasWork(*config)) return slo::kAllTime.to;
  if (fleet_.shard().count > 1 && !config->peers && !std::exchange(warned_of_shards_, true)) {
    Log(LogLevel::kWarn,
        "without `peers`, a member on another shard is unknown, and a parent there blocks nothing");
  }

  // There is no last roll without peers, nor before the first call.
  if (Roll roll = fleet_.last_roll(); conversation_ && !roll.members().empty()) {
    conversation_->roll() = std::move(roll);
  } else {
    conversation_ = fleet_.CallRoll();
  }
  OwnerCopies source(registry_, fleet_.shard(), *conversation_);
  monitor::FleetHistories fleet = {.source = source, .pasts = fleet_.handover().taken};
  fleet.names = conversation_->roll().LacksTargets() ? 1 : 0;
  for (const SharedMember& member : conversation_->roll().members()) {
    if (!source.IsOfAnotherShard(*member)) continue;
    fleet.is_remote = true;
    fleet.names += StableHash(member->run, member->names_digest);
    fleet.pasts += StableHash(member->run, member->handover.taken);
  }
  // What has been taken over may be the past of a name that nothing tracks.
  fleet.names += fleet.pasts;
  return relations_.Advance(config, fleet);
}

}  // namespace sloprobe::exporter
