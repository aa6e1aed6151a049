#ifndef SLOPROBE_MONITOR_RELATIONS_RELATIONS_H_
#define SLOPROBE_MONITOR_RELATIONS_RELATIONS_H_

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "config/config.h"
#include "monitor/relations/composite_runner.h"
#include "monitor/relations/parent_watcher.h"
#include "monitor/shard.h"
#include "slo/derived/lineage.h"
#include "slo/series_registry.h"

namespace sloprobe::monitor {

// The histories of all shards, and digests that change when those do in ways that time alone does
// not explain.
struct FleetHistories {
  slo::CopySource& source;
  bool is_remote = false;  // Whether some are a peer's.
  uint64_t names = 0;      // Of the names that peers track.
  uint64_t pasts = 0;      // Of the stores, and what they have taken over.
};

// Keeps this process's composites and blocked time up to date. It has no thread: whoever runs it
// calls Advance, which may wait for the disk and for peers, and so not on a probe loop.
class Relations {
 public:
  // The registry and the clock must outlive it.
  Relations(slo::SeriesRegistry& registry, const Clock& clock, Shard shard)
      : registry_(registry),
        clock_(clock),
        shard_(shard),
        composites_(registry.directory(), clock, shard) {}

  // False while there is neither a composite nor a dependency, so that Advance would do nothing.
  bool HasWork(const config::Config& config);
  // Gives the time at which it next expects a verdict. Call it at least every second besides.
  WallTime Advance(const std::shared_ptr<const config::Config>& config,
                   const FleetHistories& fleet);

 private:
  // What the links were made from.
  struct Linked {
    std::shared_ptr<const config::Config> config;
    std::weak_ptr<const std::vector<slo::ListedHistory>> listed;
    uint64_t names = 0;
    SteadyTime not_before;
    SteadyTime expires;
  };

  bool NeedsLinking(const std::shared_ptr<const config::Config>& config,
                    const FleetHistories& fleet) const;
  void Link(const std::shared_ptr<const config::Config>& config, const FleetHistories& fleet);
  void NoteRemovals(const std::vector<std::string>& untracked);
  void WarnOfBrokenLinks();

  slo::SeriesRegistry& registry_;
  const Clock& clock_;
  const Shard shard_;
  std::weak_ptr<const std::vector<slo::ListedHistory>> searched_;
  bool has_children_ = false;  // Of `searched_`.
  Linked linked_;
  slo::Lineage lineage_;
  uint64_t maintenance_digest_ = 0;  // Of the configured windows.
  std::set<std::string> warnings_;
  uint64_t past_digest_ = 0;
  WallTime last_advanced_;
  CompositeRunner composites_;
  ParentWatcher parents_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_RELATIONS_RELATIONS_H_
