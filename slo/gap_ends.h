#ifndef SLOPROBE_SLO_GAP_ENDS_H_
#define SLOPROBE_SLO_GAP_ENDS_H_

#include <utility>
#include <vector>

#include "slo/event_ledger.h"

namespace sloprobe::slo {

// Targets are scraped at different moments, so their first samples after a gap fall within this.
inline constexpr Millis kEndOfGap = 2 * kMinute;

// The first minutes after each gap, as Unite gives them. They hold the events of the whole gap,
// which may be long over, so no alert goes by them.
inline std::vector<TimeRange> GapEnds(const EventLedger& ledger) {
  std::vector<TimeRange> ends = ledger.Known();
  if (!ends.empty()) ends.erase(ends.begin());
  for (TimeRange& end : ends) end.to = end.from + kEndOfGap;
  return Unite(std::move(ends));
}

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_GAP_ENDS_H_
