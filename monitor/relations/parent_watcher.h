#ifndef SLOPROBE_MONITOR_RELATIONS_PARENT_WATCHER_H_
#define SLOPROBE_MONITOR_RELATIONS_PARENT_WATCHER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "monitor/relations/polling.h"
#include "slo/derived/deriver.h"
#include "slo/derived/lineage.h"
#include "slo/derived/parent_past.h"
#include "slo/directory.h"

namespace sloprobe::monitor {

// Follows the parents of this process's targets and composites, wherever they are probed, and tells
// each child when it was blocked. Children that have the same parents share all of that work.
class ParentWatcher {
 public:
  // Takes new links. `lineage` must last until the next call. The pasts of parents that have not
  // changed are kept.
  void Configure(const slo::Lineage& lineage, const std::vector<slo::ListedHistory>& listed);
  // Has every parent's whole past read again.
  void Invalidate();

  // Gives the time at which it next has something to do.
  WallTime Advance(const slo::DerivationBasis& basis);

 private:
  struct Parent {
    const slo::Relative* relative = nullptr;
    uint64_t digest = 0;
    slo::ParentPast past;
    WallTime due = kAtOnce;
    bool stale = true;   // Whether the past needs reading whole.
    bool moved = false;  // These two are about the last Advance.
    bool blocks_anew = false;
  };

  struct Family {
    std::vector<Parent*> parents;
    const slo::Relative* first_child = nullptr;
    std::vector<slo::ListedHistory> children;
    std::shared_ptr<const slo::Blockage> blockage;
  };

  static void Update(const std::vector<Parent*>& parents, WallTime from,
                     const slo::DerivationBasis& basis);
  static void Tell(Family& family);

  std::map<std::string, Parent> parents_;
  std::vector<Family> families_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_RELATIONS_PARENT_WATCHER_H_
