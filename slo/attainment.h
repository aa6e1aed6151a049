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
  double budget_seconds = 0;
  double budget_remaining = 1;
};

Attainment Attain(const LedgerView& verdicts, Objective objective, const Period& period);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ATTAINMENT_H_
