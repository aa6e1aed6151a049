#include "slo/derived/parent_past.h"

#include <algorithm>
#include <utility>

namespace sloprobe::slo {

bool ParentPast::Update(const Track& track, WallTime from, WallTime now) {
  // A shard that restarts in the middle of an outage must not set off all the children.
  const bool was_failing = !bad_.empty() && bad_.back().to >= known_until_;
  if (track.out_of_reach && was_failing && track.bad.empty()) return false;

  const TimeRange renewed = {from, kAllTime.to};
  const auto within_renewed = [&](std::span<const TimeRange> united) {
    std::vector<TimeRange> parts;
    for (const TimeRange& range : Overlapping(united, renewed))
      parts.push_back(range.Within(renewed));
    return parts;
  };
  known_until_ = track.known_until == kAllTime.to ? now + interval_ : track.known_until;
  const std::vector<TimeRange> found = within_renewed(track.bad);
  if (found == within_renewed(bad_)) return false;
  for (TimeRange& range : bad_) range.to = std::min(range.to, from);
  bad_ = Unite(bad_, found);
  return true;
}

std::shared_ptr<const Blockage> BlockageOf(const Relative& child,
                                           std::span<const ParentPast* const> parents) {
  std::vector<Blockage::Cause> causes;
  causes.reserve(parents.size());
  for (const ParentPast* parent : parents) causes.push_back(parent->CauseFor(child));
  return Blockage::Of(std::move(causes), child.excuses());
}

WallTime DecidedUntil(std::span<const ParentPast* const> parents) {
  WallTime decided = kAllTime.to;
  for (const ParentPast* parent : parents) decided = std::min(decided, parent->decided_until());
  return decided;
}

}  // namespace sloprobe::slo
