#ifndef SLOPROBE_SLO_ALERT_REPLAY_H_
#define SLOPROBE_SLO_ALERT_REPLAY_H_

#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "slo/alert.h"
#include "slo/policy.h"
#include "slo/tally.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

struct AlertSpan {
  bool operator==(const AlertSpan&) const = default;

  Severity severity = Severity::kPage;
  WallTime start;
  std::optional<WallTime> end;  // Absent if it still fires.
};

struct ReplayScope {
  TimeRange range;  // The alerts wanted are those that share time with this.
  WallTime now;
  TimeRange known = kAllTime;  // The ledger lacks no verdict that is stamped in this.
  // As Unite gives it. It holds every idle verdict, and interrupts an alert as excluded time does.
  std::span<const TimeRange> idle;
  // As Unite gives it. It is cut out of what alerts go by, but one that fires goes on through it.
  std::span<const TimeRange> blocked;
};

// The alerts that `policy` gives on `verdicts`, by start, with their true starts and ends. Excluded
// time interrupts an alert, as it does the exported one.
//
// They are those of a replay from the oldest verdict, though it begins only at the last calm before
// the range. Absent if that calm, or the end of an alert, lies outside what is known.
std::optional<std::vector<AlertSpan>> ReplayAlerts(const Policy& policy, Objective objective,
                                                   const LedgerView& verdicts,
                                                   const ReplayScope& scope);

// The state in which that replay leaves each alert at `scope.now`. All of the ledger is known.
AlertStates ReplayAlertStates(const Policy& policy, Objective objective, const LedgerView& verdicts,
                              const ReplayScope& scope);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ALERT_REPLAY_H_
