#ifndef SLOPROBE_MONITOR_RELATIONS_COMPOSITE_RUNNER_H_
#define SLOPROBE_MONITOR_RELATIONS_COMPOSITE_RUNNER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "config/config.h"
#include "monitor/relations/polling.h"
#include "monitor/shard.h"
#include "slo/derived/deriver.h"
#include "slo/derived/lineage.h"
#include "slo/directory.h"

namespace sloprobe::monitor {

// The producer of this shard's composites. Each has a history that is listed like a target's, but
// never stored: it is derived from its members' pasts, and then takes one verdict at each stamp. It
// is derived anew whenever those pasts may have changed.
class CompositeRunner {
 public:
  // The directory and the clock must outlive it.
  CompositeRunner(slo::Directory& directory, const Clock& clock, Shard shard)
      : directory_(directory), clock_(clock), shard_(shard) {}

  // Takes new definitions and links. `lineage` must last until the next call.
  void Configure(const config::Config& config, const slo::Lineage& lineage, WallTime now);
  // Has every past derived anew. The declared maintenance applies at once.
  void Invalidate(const slo::SharedDeclarations& declarations);

  // Gives the time at which it next has something to do.
  WallTime Advance(const slo::DerivationBasis& basis);

  // Also those that are not in the directory yet.
  std::vector<slo::ListedHistory> All() const;

 private:
  struct Running {
    const slo::Relative* relative = nullptr;
    uint64_t digest = 0;
    slo::ListedHistory listed;
    bool is_listed = false;
    std::optional<WallTime> next;  // The first stamp that it has not judged.
    WallTime due = kAtOnce;
    bool stale = true;       // Whether its past needs deriving.
    bool redefined = true;   // Whether the past that it has is wrong, and not only old.
    SteadyTime rests_until;  // A past that is only old is not derived again before this.
  };

  bool NeedsDeriving(const Running& composite, const slo::DerivationBasis& basis) const;
  // False if the store could not be read.
  static bool Rederive(Running& composite, const slo::DerivationBasis& basis);
  static void Extend(const std::vector<Running*>& composites, const slo::DerivationBasis& basis);
  static void Record(Running& composite, slo::Composed composed);

  slo::Directory& directory_;
  const Clock& clock_;
  const Shard shard_;
  std::map<std::string, Running> running_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_RELATIONS_COMPOSITE_RUNNER_H_
