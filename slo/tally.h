#ifndef SLOPROBE_SLO_TALLY_H_
#define SLOPROBE_SLO_TALLY_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/time.h"
#include "slo/ledger.h"
#include "slo/policy.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// Where a span of time went. `unknown` is what no verdict covers, and zero if a verdict that
// reaches past the end of the span makes up for it.
struct Tally {
  bool operator==(const Tally&) const = default;
  Weights weights() const { return {good, bad}; }

  Amount good;
  Amount bad;
  Millis excluded{};
  Millis unknown{};
};

// A ledger with some ranges of time cut out. It borrows them all.
class LedgerView {
 public:
  // What becomes of the verdicts in blocked time.
  enum class Blocked { kBadExcluded, kAllExcluded };

  // Both lists are as Unite gives them.
  LedgerView(const Ledger& ledger, std::span<const TimeRange> excluded,
             std::span<const TimeRange> blocked = {}, Blocked treatment = Blocked::kBadExcluded)
      : ledger_(ledger), excluded_(excluded), blocked_(blocked), treatment_(treatment) {}

  // Of the verdicts in `range` that are not excluded.
  Weights Weigh(TimeRange range) const;
  Tally Count(TimeRange range) const;
  // These two leave blocked time alone.
  Weights WeighWithin(std::span<const TimeRange> united, TimeRange range) const;
  bool Excludes(WallTime time) const;

  const Ledger& ledger() const { return ledger_; }
  std::span<const TimeRange> excluded() const { return excluded_; }

 private:
  Weights WeighOutsideExcluded(TimeRange range) const;

  const Ledger& ledger_;
  std::span<const TimeRange> excluded_;
  std::span<const TimeRange> blocked_;
  Blocked treatment_;
};

// None of these is ever NaN or infinite. The optional ones are absent if nothing is good or bad.

std::optional<double> Availability(const Weights& weights);
// Whether availability is at least the objective, decided in integers.
std::optional<bool> Met(const Weights& weights, Objective objective);
// The share of `elapsed` that has a verdict, at most 1.
double Coverage(Millis covered, Millis elapsed);
double BudgetSeconds(Objective objective, Millis window);
// Exactly 1 with nothing spent, exactly 0 with all spent, and negative beyond. `base` is as
// Ledger::BudgetBase gives it.
double BudgetRemaining(Amount bad, Objective objective, Amount base);
std::optional<double> BurnRateOf(const Weights& weights, Objective objective);
// Whether `bad` is above factor × (1 - objective) × `whole`, decided in integers.
bool Outspends(Amount bad, Amount whole, Objective objective, int64_t factor_thousandths);

// "99.95%", rounded down to at most `decimals` places, so that only a perfect figure reads 100%.
std::string FormatPercent(double ratio, int decimals = 3);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_TALLY_H_
