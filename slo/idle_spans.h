#ifndef SLOPROBE_SLO_IDLE_SPANS_H_
#define SLOPROBE_SLO_IDLE_SPANS_H_

#include <vector>

#include "slo/idle_cause.h"
#include "slo/time_ledger.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// Idle verdicts in a row, with one cause and no long gap between them.
struct IdleSpan {
  IdleCause cause = IdleCause::kScaledToZero;
  TimeRange range;
};

// In order, and cut to `range`.
std::vector<IdleSpan> IdleSpans(const TimeLedger& ledger, TimeRange range);

// The time at which the latest verdict was an idle one, as Unite gives it. It may be endless.
std::vector<TimeRange> TimeLeftIdle(const TimeLedger& ledger);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_IDLE_SPANS_H_
