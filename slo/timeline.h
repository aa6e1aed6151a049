#ifndef SLOPROBE_SLO_TIMELINE_H_
#define SLOPROBE_SLO_TIMELINE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "base/time.h"
#include "slo/attainment.h"
#include "slo/history.h"

namespace sloprobe::slo {

// How an SLO went over time, for the charts of pages and reports.

struct DayTally {
  absl::CivilDay day;
  TimeRange range;  // Cut to what was asked for.
  Tally tally;
};

// The last of them is today so far.
TimeRange LastDays(size_t count, absl::TimeZone zone, WallTime now);

// One for each day in `zone` that shares time with `range`, or for each `days_in_one` of them.
std::vector<DayTally> DailyHistory(const History& history, Indicator indicator, TimeRange range,
                                   absl::TimeZone zone, int days_in_one = 1);

struct BudgetPoint {
  WallTime time;
  double remaining = 1;
  bool known = false;  // Whether the step that ends here has any verdict.
};

// How the budget was spent: from 1 at the start of the period, in even steps to what is left.
std::vector<BudgetPoint> BurnDown(const History& history, Indicator indicator, const Period& period,
                                  int steps);

// Three or more probes that succeeded too slowly, each within five minutes or three intervals of
// the next.
struct SlowSpell {
  TimeRange range;
  int64_t probes = 0;
  Millis slow{};
};

// In order. Excluded time has none.
std::vector<SlowSpell> SlowSpells(const History& history, TimeRange range);

// What the probes of a day weigh that succeeded too slowly, given its tally for each SLO.
Millis SlowTime(const History& history, const DayTally& availability, const DayTally& latency);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_TIMELINE_H_
