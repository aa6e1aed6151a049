#ifndef SLOPROBE_EXPORTER_FLEET_HANDOVER_H_
#define SLOPROBE_EXPORTER_FLEET_HANDOVER_H_

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "base/clock.h"
#include "exporter/fleet/awaited_shards.h"
#include "exporter/fleet/fleet.h"
#include "monitor/monitor.h"
#include "slo/replicas/backfill.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// Has history follow a target. Whenever a peer turns up, restarts or has gained past itself, a pass
// takes from it the histories whose names belong to this shard, tracked or not. Nothing is moved or
// marked: a pass changes no verdict of our own, so after a kill the next simply finds less to do.
class Handover {
 public:
  // Starts its thread. Call it once probing has begun. The arguments must outlive it.
  Handover(slo::SeriesRegistry& registry, const monitor::Monitor& monitor, Fleet& fleet,
           const Clock& clock);

 private:
  using Heirs = std::map<std::string, std::string>;  // By former name.

  void Run(const std::stop_token& stop);
  void AskAllAgain();
  void Publish();
  void FollowRenames();
  bool IsNew(const Member& member) const;
  bool AwaitsRename(const std::string& name, const slo::CatalogEntry& entry) const;
  absl::Status Pass(const std::stop_token& stop);
  std::vector<slo::Inheritance> ListInheritances(Conversation& conversation) const;
  absl::Status Take(Conversation& conversation, const std::vector<slo::Inheritance>& inheritances,
                    const std::stop_token& stop);
  absl::Status AwaitDisk(const std::stop_token& stop);

  slo::SeriesRegistry& registry_;
  const monitor::Monitor& monitor_;
  Fleet& fleet_;
  const Clock& clock_;
  const WallTime probing_since_;
  AwaitedShards awaited_;
  std::weak_ptr<const std::vector<slo::ListedHistory>> renames_read_;
  Heirs heirs_;
  HandoverProgress progress_;
  slo::BackfillGain gain_;  // Since the last pass that ended.
  std::jthread thread_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_HANDOVER_H_
