#include "slo/tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace sloprobe::slo {
namespace {

// A year in milliseconds times a billion is already past 64 bits.
using Wide = __int128_t;

Wide AllowedParts(Objective objective) { return Objective::kWhole - objective.parts_per_billion; }

Wide InParts(Amount amount) { return Wide{amount.count()} * Objective::kWhole; }

// Two counters are not read at the same instant, so over a short range there may seem to be more
// bad events than events, or fewer than none. A longer one makes up for that.
Weights Plausible(Weights weights) {
  if (weights.good >= Amount() && weights.bad >= Amount()) return weights;
  const Amount total = std::max(weights.total(), Amount());
  const Amount bad = std::clamp(weights.bad, Amount(), total);
  return {total - bad, bad, bad.count() / Amount::kOneEvent};
}

// Rounding once keeps a quotient that is a whole number exact.
double Quotient(Wide dividend, Wide divisor) {
  return static_cast<double>(static_cast<long double>(dividend) /
                             static_cast<long double>(divisor));
}

}  // namespace

Weights LedgerView::Weigh(TimeRange range) const {
  const Weights all = Plausible(WeighOutsideExcluded(range));
  if (blocked_.empty()) return all;
  if (treatment_ == Blocked::kAllExcluded) return all - WeighWithin(blocked_, range);
  if (all.failures == 0) return all;
  const Weights blocked = WeighWithin(blocked_, range);
  return all - Weights{.bad = blocked.bad, .failures = blocked.failures};
}

Weights LedgerView::WeighWithin(std::span<const TimeRange> united, TimeRange range) const {
  Weights weights;
  for (const TimeRange& part : Overlapping(united, range))
    weights = weights + WeighOutsideExcluded(part.Within(range));
  return weights;
}

Weights LedgerView::WeighOutsideExcluded(TimeRange range) const {
  Weights weights = ledger_.Weigh(range);
  for (const TimeRange& cut : Overlapping(excluded_, range)) {
    weights = weights - ledger_.Weigh(cut.Within(range));
  }
  return weights;
}

Tally LedgerView::Count(TimeRange range) const {
  const Weights counted = Weigh(range);
  Tally tally = {.good = counted.good,
                 .bad = counted.bad,
                 .excluded = counted.idle,
                 .unknown = std::max(
                     ledger_.Coverable(range, range.length()) - ledger_.Covered(range), Millis(0))};
  for (const TimeRange& cut : Overlapping(excluded_, range)) {
    tally.excluded += ledger_.Covered(cut.Within(range));
  }
  if (!blocked_.empty())
    tally.excluded += (WeighOutsideExcluded(range).total() - counted.total()).time();
  return tally;
}

bool LedgerView::Excludes(WallTime time) const {
  return !Overlapping(excluded_, Instant(time)).empty();
}

std::optional<double> Availability(const Weights& weights) {
  if (weights.empty()) return std::nullopt;
  return static_cast<double>(weights.good.count()) / static_cast<double>(weights.total().count());
}

std::optional<bool> Met(const Weights& weights, Objective objective) {
  if (weights.empty()) return std::nullopt;
  return !Outspends(weights.bad, weights.total(), objective, 1000);
}

double Coverage(Millis covered, Millis elapsed) {
  if (covered == Millis(0)) return 0;
  return static_cast<double>(covered.count()) /
         static_cast<double>(std::max(covered, elapsed).count());
}

double BudgetSeconds(Objective objective, Millis window) {
  return Quotient(AllowedParts(objective) * window.count(), InParts(std::chrono::seconds(1)));
}

double BudgetRemaining(Amount bad, Objective objective, Amount base) {
  const Wide budget = AllowedParts(objective) * base.count();
  return budget > 0 ? Quotient(budget - InParts(bad), budget) : 1;
}

std::optional<double> BurnRateOf(const Weights& weights, Objective objective) {
  if (weights.empty()) return std::nullopt;
  return Quotient(InParts(weights.bad), AllowedParts(objective) * weights.total().count());
}

bool Outspends(Amount bad, Amount whole, Objective objective, int64_t factor_thousandths) {
  return InParts(bad) * 1000 > AllowedParts(objective) * whole.count() * factor_thousandths;
}

std::string FormatPercent(double ratio, int decimals) {
  const double scale = std::pow(10.0, decimals);
  // The nearest double to 0.999 is just below it, and must still read 99.9%.
  double steps = std::floor(ratio * 100 * scale * (ratio < 0 ? 1 - 1e-15 : 1 + 1e-15));
  if (ratio < 1) steps = std::min(steps, 100 * scale - 1);
  std::string text = fmt::format("{:.{}f}", steps / scale, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + "%";
}

}  // namespace sloprobe::slo
