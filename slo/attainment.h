#ifndef SLOPROBE_SLO_ATTAINMENT_H_
#define SLOPROBE_SLO_ATTAINMENT_H_

#include <optional>

#include "base/time.h"
#include "slo/policy.h"
#include "slo/tally.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// The time that an SLO is judged over.
struct Period {
  // One that is over, or that is judged as if it ended with `range`.
  static Period Of(TimeRange range) { return {range, range.length(), range.length()}; }
  // An SLO's own window. A calendar one has its whole budget from its first moment.
  static Period Of(const Window& window, WallTime now);

  TimeRange so_far;  // The stamps that count.
  Millis elapsed{};  // What coverage is a share of.
  Millis whole{};    // What the budget is a share of.
};

// How one SLO did in one period. Every view has these figures from Attain, so that none can
// disagree with another. None is NaN or infinite.
struct Attainment {
  Objective objective;
  Tally tally;
  std::optional<double> availability;  // These two are absent if nothing is good or bad.
  std::optional<bool> met;
  double coverage = 0;
  double budget_seconds = 0;  // It means nothing for an SLO on requests.
  double budget_remaining = 1;
};

Attainment Attain(const LedgerView& verdicts, Objective objective, const Period& period);

// An amount as the API and reports give it. Each is absent for an SLO that weighs something else,
// and both are for one that knows only ratios.
std::optional<double> SecondsOf(Amount amount, Counting counting);
std::optional<double> EventsOf(Amount amount, Counting counting);
// The same for a budget. One of events grows with the traffic.
std::optional<double> BudgetInSeconds(const Attainment& attainment, Counting counting);
std::optional<double> BudgetInEvents(const Attainment& attainment, Counting counting);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ATTAINMENT_H_
