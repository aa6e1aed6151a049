#include "slo/gap_ends.h"

#include <span>
#include <utility>
#include <vector>

namespace sloprobe::slo {

std::vector<TimeRange> GapEnds(const EventLedger& ledger) {
  std::vector<TimeRange> ends = ledger.Known();
  if (!ends.empty()) ends.erase(ends.begin());
  for (TimeRange& end : ends) end.to = end.from + kEndOfGap;
  return Unite(std::move(ends));
}

std::vector<TimeRange> GapEndsThatRepeat(const EventLedger& own, std::span<const TimeRange> offered,
                                         WallTime since) {
  std::vector<TimeRange> ends;
  for (const TimeRange& stretch : offered) {
    if (own.Covered({since, stretch.from}) > Millis(0))
      ends.push_back({stretch.from, stretch.from + kEndOfGap});
    since = stretch.to;
  }
  return Unite(std::move(ends));
}

}  // namespace sloprobe::slo
