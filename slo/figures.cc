#include "slo/figures.h"

#include <cstddef>
#include <vector>

namespace sloprobe::slo {

Figures ComputeFigures(const LedgerView& verdicts, const Policy& policy, Objective objective,
                       WallTime now) {
  const Period period = Period::Of(policy.window, now);
  Figures figures = {Attain(verdicts, objective, period)};
  figures.window = period.whole;
  figures.counting = policy.counting;
  const WallTime end = verdicts.ledger().CountedUntil(now);
  const std::vector<Millis> lengths = TierWindows(policy);
  figures.burn_rates.reserve(lengths.size());
  for (const Millis length : lengths) {
    figures.burn_rates.push_back(
        {length, BurnRateOf(verdicts.Weigh(Trailing(length, end)), objective)});
  }
  return figures;
}

}  // namespace sloprobe::slo
