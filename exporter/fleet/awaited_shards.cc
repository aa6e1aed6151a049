#include "exporter/fleet/awaited_shards.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <set>

#include "base/log.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kRetirementPatience = std::chrono::hours(1);

}  // namespace

AwaitedShards::AwaitedShards(slo::SeriesRegistry& registry, monitor::Shard own, bool has_peers,
                             WallTime now)
    : registry_(registry), own_(own), since_(now) {
  if (has_peers && !own.retiring()) {
    const size_t former_count = std::min(registry.shard_count(), monitor::kMostShards);
    for (size_t index = own.count; index < former_count; ++index) indexes_.insert(index);
  }
  NoteCountIfDone();
}

// A caught-up replica has the past of each shard that it no longer awaits, and we have just taken
// all that it has.
void AwaitedShards::TickOff(const Roll& roll) {
  for (const SharedMember& member : roll.members()) {
    if (member->shard.retiring()) indexes_.erase(member->shard.index);
    if (member->shard != own_ || !member->handover.caught_up) continue;
    std::erase_if(indexes_,
                  [&](size_t index) { return !member->handover.awaited.contains(index); });
  }
  NoteCountIfDone();
}

bool AwaitedShards::GiveUpIfOverdue(WallTime now) {
  if (indexes_.empty() || now - since_ <= kRetirementPatience) return false;
  Log(LogLevel::kWarn,
      "a shard has not come to retire, so its history is lacking; start it on its store with "
      "--shard.retiring",
      {{"shard", *indexes_.begin()}});
  indexes_.clear();
  NoteCountIfDone();
  return true;
}

void AwaitedShards::NoteCountIfDone() {
  if (indexes_.empty()) registry_.NoteShardCount(own_.count);
}

}  // namespace sloprobe::exporter
