#ifndef SLOPROBE_SLO_GAP_ENDS_H_
#define SLOPROBE_SLO_GAP_ENDS_H_

#include <span>
#include <vector>

#include "slo/event_ledger.h"

namespace sloprobe::slo {

// Targets are scraped at different moments, so their first samples after a gap fall within this.
// Those minutes hold the events of the whole gap.
inline constexpr Millis kEndOfGap = 2 * kMinute;

// The end of each gap, as Unite gives them. Their events may be long over, so no alert goes by
// them.
std::vector<TimeRange> GapEnds(const EventLedger& ledger);

// The ends of those gaps in `offered` that `own` has counts in, and whose events it would so take
// twice. `offered` is as Unite gives it, and tells of the time from `since` on.
std::vector<TimeRange> GapEndsThatRepeat(const EventLedger& own, std::span<const TimeRange> offered,
                                         WallTime since);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_GAP_ENDS_H_
