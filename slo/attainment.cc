#include "slo/attainment.h"

#include "slo/calendar.h"

namespace sloprobe::slo {

Period Period::Of(const Window& window, WallTime now) {
  const TimeRange whole = WindowAt(window, now);
  const bool rolling = window.kind == Window::Kind::kRolling;
  return {
      {whole.from, now + Millis(1)}, rolling ? whole.length() : now - whole.from, whole.length()};
}

Attainment Attain(const LedgerView& verdicts, Objective objective, const Period& period) {
  const Tally tally = verdicts.Count(period.so_far);
  const Weights weights = tally.weights();
  const Amount base = verdicts.ledger().BudgetBase(period.whole, weights);
  return {.objective = objective,
          .tally = tally,
          .availability = Availability(weights),
          .met = Met(weights, objective),
          .coverage = Coverage(verdicts.ledger().Covered(period.so_far), period.elapsed),
          .budget_seconds = BudgetSeconds(objective, period.whole),
          .budget_remaining = BudgetRemaining(weights.bad, objective, base)};
}

}  // namespace sloprobe::slo
