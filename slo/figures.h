#ifndef SLOPROBE_SLO_FIGURES_H_
#define SLOPROBE_SLO_FIGURES_H_

#include <array>
#include <optional>
#include <vector>

#include "base/time.h"
#include "slo/alert.h"
#include "slo/attainment.h"
#include "slo/rules.h"
#include "slo/tally.h"

namespace sloprobe::slo {

struct BurnRate {
  Millis window{};
  std::optional<double> rate;
};

// One SLO at one moment: its window so far, and how it burns.
struct Figures : Attainment {
  Indicator indicator = Indicator::kAvailability;
  Counting counting = Counting::kTime;
  Millis window{};
  std::vector<BurnRate> burn_rates;  // The tiers' windows, rising.
  std::array<bool, 2> alert{};       // By Severity; false during maintenance.
  // Counted since the history was loaded, and never falling.
  Amount good_total;
  Amount bad_total;
};

// Fills in all but the indicator, the alerts and the totals.
Figures ComputeFigures(const LedgerView& verdicts, const Policy& policy, Objective objective,
                       WallTime now);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_FIGURES_H_
