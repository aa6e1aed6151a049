#ifndef SLOPROBE_SLO_DERIVED_TRACK_H_
#define SLOPROBE_SLO_DERIVED_TRACK_H_

#include <vector>

#include "slo/history.h"
#include "slo/member_log.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// A history as those that rest on it see it: what it was at each moment of some range.
struct Track {
  struct Stretch {
    TimeRange range;
    MemberState state = MemberState::kUnknown;
  };

  // A moment is what the verdict that covers it is. Without one it is excluded in maintenance, gone
  // before the first verdict and while the target was removed, and else unknown. `history` holds
  // the verdicts of `range`, which is not endless, and `extent` is that of all its verdicts.
  static Track Of(const History& history, TimeRange range, TimeRange extent, bool in_use);

  std::vector<Stretch> stretches;      // In order and apart. Unknown time has none.
  std::vector<TimeRange> bad;          // What blocks its children. As Unite gives it.
  TimeRange extent;                    // Of all its verdicts.
  WallTime known_until = kAllTime.to;  // A verdict may yet come for any later moment.
  bool out_of_reach = false;           // Whether a store that bears on it could not be asked.
};

// The time that a parent blocks: `bad`, widened at each end by its slowest interval, and at the end
// by the child's afterglow as well.
std::vector<TimeRange> BlockedBy(std::vector<TimeRange> bad, Millis interval, Millis afterglow);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DERIVED_TRACK_H_
