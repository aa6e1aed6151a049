#ifndef SLOPROBE_EXPORTER_FLEET_AWAITED_SHARDS_H_
#define SLOPROBE_EXPORTER_FLEET_AWAITED_SHARDS_H_

#include <cstddef>
#include <set>

#include "base/time.h"
#include "exporter/fleet/roll.h"
#include "monitor/shard.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// The shards beyond a lowered count whose past this process has yet to take. Nobody would miss one
// that is down, so the store keeps the larger count until all have been heard, and a restart awaits
// them again.
class AwaitedShards {
 public:
  // It borrows the registry.
  AwaitedShards(slo::SeriesRegistry& registry, monitor::Shard own, bool has_peers, WallTime now);

  // Call once the past of all on `roll` has been taken.
  void TickOff(const Roll& roll);
  // One that has not come in an hour is taken to have been removed on purpose. Says whether any
  // was.
  bool GiveUpIfOverdue(WallTime now);

  const std::set<size_t>& indexes() const { return indexes_; }

 private:
  void NoteCountIfDone();

  slo::SeriesRegistry& registry_;
  const monitor::Shard own_;
  const WallTime since_;
  std::set<size_t> indexes_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_AWAITED_SHARDS_H_
