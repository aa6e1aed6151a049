#ifndef SLOPROBE_SLO_BLOCKAGE_H_
#define SLOPROBE_SLO_BLOCKAGE_H_

#include <memory>
#include <string>
#include <vector>

#include "slo/time_range.h"

namespace sloprobe::slo {

// When a target was blocked by those that it depends on. It never changes, and the targets that
// have the same parents share one.
struct Blockage {
  struct Cause {
    std::string parent;
    std::vector<TimeRange> ranges;  // As Unite gives it.
  };

  static std::shared_ptr<const Blockage> Of(std::vector<Cause> causes, bool excuses);

  std::vector<std::string> ParentsBlockingAt(WallTime time) const;

  std::vector<Cause> causes;      // One for each parent, by name.
  std::vector<TimeRange> ranges;  // Of all of them, united.
  bool excuses = false;           // Whether bad verdicts in that time are excluded.
};

// A blockage, and how far it is final. A failure blocks from an interval before it, so a verdict
// must wait for the next of each parent before it can move an alert.
struct Blocking {
  // No parent, however slow or silent, holds an alert back for longer.
  static constexpr Millis kLongestWait = std::chrono::minutes(6);

  WallTime DecidedAt(WallTime now) const { return std::max(decided_until, now - kLongestWait); }

  std::shared_ptr<const Blockage> blockage;  // Null if it has no parents.
  WallTime decided_until = kAllTime.to;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_BLOCKAGE_H_
