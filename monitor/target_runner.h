#ifndef SLOPROBE_MONITOR_TARGET_RUNNER_H_
#define SLOPROBE_MONITOR_TARGET_RUNNER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "config/config.h"
#include "monitor/cluster_view.h"
#include "monitor/scheduler_pool.h"
#include "monitor/target_chooser.h"
#include "monitor/tracked_target.h"

namespace sloprobe::monitor {

using TrackedTargets = std::vector<std::shared_ptr<const TrackedTarget>>;

// Runs the targets that were chosen: gives each its history and a place on a scheduler. A target
// that is redefined stays the same TrackedTarget, and so keeps its counters. Not thread-safe.
class TargetRunner {
 public:
  // The arguments must outlive it.
  TargetRunner(const SchedulerPool& schedulers, slo::SeriesRegistry& registry, const Clock& clock)
      : schedulers_(schedulers), registry_(registry), clock_(clock) {}

  // Takes the settings that all targets share. A target gets them when it is next put.
  void Configure(const config::Config& config);
  void SetCluster(std::shared_ptr<const ClusterView> cluster);
  // May wait for the disk.
  void Apply(const TargetChanges& changes);

  // Sorted by name.
  TrackedTargets Targets() const;
  // Null if it is not tracked.
  std::shared_ptr<const TrackedTarget> Find(std::string_view name) const;

 private:
  void Track(const std::shared_ptr<const config::Target>& target);

  const SchedulerPool& schedulers_;
  slo::SeriesRegistry& registry_;
  const Clock& clock_;
  TrackingSettings settings_;
  RoundDependencies dependencies_;
  std::map<std::string, std::shared_ptr<TrackedTarget>, std::less<>> tracked_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_TARGET_RUNNER_H_
