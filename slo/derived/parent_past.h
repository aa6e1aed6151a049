#ifndef SLOPROBE_SLO_DERIVED_PARENT_PAST_H_
#define SLOPROBE_SLO_DERIVED_PARENT_PAST_H_

#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "slo/blockage.h"
#include "slo/derived/lineage.h"
#include "slo/derived/track.h"

namespace sloprobe::slo {

// What one parent's verdicts so far mean for those that depend on it.
class ParentPast {
 public:
  explicit ParentPast(const Relative& parent) : name_(parent.name), interval_(parent.slowest) {}

  // Takes what `track` says of the time from `from` on. False if that blocks no other time.
  bool Update(const Track& track, WallTime from, WallTime now);

  Blockage::Cause CauseFor(const Relative& child) const {
    return {name_, BlockedBy(bad_, interval_, child.afterglow())};
  }
  // Where the next update must begin.
  WallTime known_until() const { return known_until_; }
  WallTime decided_until() const { return known_until_ - interval_; }

 private:
  std::string name_;
  Millis interval_;
  std::vector<TimeRange> bad_;
  WallTime known_until_ = kAllTime.from;
};

// Children that have the same key are blocked alike.
using BlockageKey = std::tuple<std::vector<const Relative*>, bool, Millis>;
inline BlockageKey BlockageKeyOf(const Relative& child) {
  return {child.parents, child.excuses(), child.afterglow()};
}

std::shared_ptr<const Blockage> BlockageOf(const Relative& child,
                                           std::span<const ParentPast* const> parents);
WallTime DecidedUntil(std::span<const ParentPast* const> parents);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DERIVED_PARENT_PAST_H_
