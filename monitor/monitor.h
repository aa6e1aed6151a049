#ifndef SLOPROBE_MONITOR_MONITOR_H_
#define SLOPROBE_MONITOR_MONITOR_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/clock.h"
#include "base/guarded.h"
#include "config/config.h"
#include "monitor/adoptions.h"
#include "monitor/offer.h"
#include "monitor/scheduler_pool.h"
#include "monitor/shard.h"
#include "monitor/target_chooser.h"
#include "monitor/target_runner.h"

namespace sloprobe::monitor {

// Logs that the old name of `target` is still in use, so its history stays where it is.
void WarnOfHeldRename(const config::Target& target);

// The targets that this process probes. Reloads, target files, discovery and /probe each tell it
// what they want; a TargetChooser works out what that changes, and a TargetRunner carries the
// changes out. Both steps happen under one lock, so a reader sees all of a change or none.
//
// Safe on any thread. A large reload holds that lock for a while, so a loop may call only Adopt(),
// which does without it then, and the methods from config() on, which never take it.
class Monitor {
 public:
  // The threads, the registry and the clock must outlive the tasks that the destructor posts.
  Monitor(const std::vector<ProbeThread>& threads, slo::SeriesRegistry& registry,
          const Clock& clock, Shard shard = {});

  // Puts a configuration in force, with the targets of its target files, in one step.
  void Configure(std::shared_ptr<const config::Config> config, config::TargetList from_files = {},
                 std::vector<SkippedTarget> skipped_in_files = {});
  // Takes the offers of the origins that have changed, and touches no other target.
  void Update(Offers offers);
  // An Update for a source that is one origin as a whole, as the target files are.
  void SetTargets(config::TargetSource source, config::TargetList targets,
                  std::vector<SkippedTarget> skipped = {});
  // May be null.
  void SetCluster(std::shared_ptr<const ClusterView> cluster);

  // Tracks the target, or notes that it is still wanted, which is cheap. Gives null when it is not
  // adopted: configured already, past the cap, or another shard's. InvalidArgument is the caller's
  // mistake. It never waits for a reload: meanwhile it gives only what is adopted already.
  absl::StatusOr<std::shared_ptr<const TrackedTarget>> Adopt(const Adoption& adoption);
  // Call now and then.
  void DropIdleAdoptions();

  // Sorted by name. Adopted targets are among them.
  TrackedTargets Targets() const;
  // Null if it is not tracked.
  std::shared_ptr<const TrackedTarget> Find(std::string_view name) const;
  std::vector<SkippedTarget> Skipped() const;
  std::vector<Mistake> Mistakes() const;
  // Whether a target of any shard has that name.
  bool Knows(const std::string& name) const { return state_.Lock()->chooser.Knows(name); }
  // The names in maintenance windows that no target of any shard has.
  std::vector<std::string> UnmatchedMaintenance() const;

  std::shared_ptr<const config::Config> config() const { return config_.Copy(); }
  uint64_t adoptions_refused() const { return adoptions_refused_; }
  LagHistogram lag() const { return schedulers_.lag(); }
  Shortages& shortages() const { return schedulers_.shortages(); }
  // Has each loop record the results that it has, cancel the rest, and start no probe again.
  void StopProbing() { schedulers_.Stop(); }

 private:
  struct State {
    TargetChooser chooser;
    TargetRunner runner;
  };

  void Apply(const TargetChanges& changes, TargetRunner& runner);
  absl::StatusOr<std::shared_ptr<const TrackedTarget>> FindAdopted(const Adoption& adoption) const;

  const Clock& clock_;
  const SchedulerPool schedulers_;
  Guarded<State> state_;
  std::atomic<uint64_t> adoptions_refused_ = 0;

  // Copies of parts of state_, for callers that cannot wait. Each is locked for one access only.
  Guarded<std::shared_ptr<const config::Config>> config_;
  Guarded<std::unordered_map<std::string, std::shared_ptr<const TrackedTarget>>> adopted_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_MONITOR_H_
