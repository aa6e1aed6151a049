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
          .coverage = Coverage(verdicts.ledger().Covered(period.so_far),
                               verdicts.ledger().Coverable(period.so_far, period.elapsed)),
          .budget_seconds = BudgetSeconds(objective, period.whole),
          .budget_remaining = BudgetRemaining(weights.bad, objective, base)};
}

std::optional<double> SecondsOf(Amount amount, Counting counting) {
  if (counting != Counting::kTime) return std::nullopt;
  // Not through Duration, which a span of three centuries would overflow.
  return std::chrono::duration<double>(amount.time()).count();
}

std::optional<double> EventsOf(Amount amount, Counting counting) {
  if (counting == Counting::kTime || counting == Counting::kRatio) return std::nullopt;
  return amount.events();
}

std::optional<double> BudgetInSeconds(const Attainment& attainment, Counting counting) {
  if (counting != Counting::kTime) return std::nullopt;
  return attainment.budget_seconds;
}

std::optional<double> BudgetInEvents(const Attainment& attainment, Counting counting) {
  const std::optional<double> events = EventsOf(attainment.tally.weights().total(), counting);
  if (!events) return std::nullopt;
  const auto allowed = Objective::kWhole - attainment.objective.parts_per_billion;
  return *events * static_cast<double>(allowed) / Objective::kWhole;
}

}  // namespace sloprobe::slo
