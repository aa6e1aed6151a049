#include "slo/alert.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "slo/calendar.h"

namespace sloprobe::slo {

bool Fits(const Tier& tier, const Window& window) {
  return tier.long_window <= NominalLength(window);
}

std::vector<Millis> TierWindows(const Policy& policy, std::optional<Severity> severity) {
  std::vector<Millis> windows;
  windows.reserve(2 * policy.alerts.tiers.size());
  for (const Tier& tier : policy.alerts.tiers) {
    if (!Fits(tier, policy.window) || (severity && tier.severity != *severity)) continue;
    windows.push_back(tier.short_window);
    windows.push_back(tier.long_window);
  }
  std::ranges::sort(windows);
  windows.erase(std::ranges::unique(windows).begin(), windows.end());
  return windows;
}

AlertRule::AlertRule(const Policy& policy, Objective objective, Severity severity,
                     const LedgerView& verdicts)
    : policy_(policy), objective_(objective), severity_(severity), verdicts_(verdicts) {
  for (const Tier& tier : policy.alerts.tiers) {
    if (!Uses(tier)) continue;
    const bool first = first_window_ == Millis(0);
    if (first || tier.short_window < first_window_) first_window_ = tier.short_window;
    if (first || tier.factor_thousandths < floor_thousandths_) {
      floor_thousandths_ = tier.factor_thousandths;
    }
    longest_window_ = std::max({longest_window_, tier.short_window, tier.long_window});
  }
}

AlertState AlertRule::Step(AlertState state, WallTime now) const {
  if (first_window_ == Millis(0)) return {};
  if (!damped()) return {.firing = WorkbookFires(Instant(now), Bound::kWorst)};
  // After the clock stepped back, a time of clearing in the future would bar every failure.
  if (state.cleared > now) state.cleared = now;
  if (!MayChange(state, Instant(now))) return state;
  if (state.firing) return {.firing = false, .rung = state.rung, .cleared = now};

  const bool relapse = state.cleared && now - *state.cleared <= longest_window_;
  const size_t top_rung = TierWindows(policy_, severity_).size() - 1;
  return {true, relapse ? std::min(state.rung + 1, top_rung) : 0, state.cleared};
}

bool AlertRule::FiresAt(WallTime now) const { return WorkbookFires(Instant(now), Bound::kWorst); }

bool AlertRule::MayChange(const AlertState& state, TimeRange stamps) const {
  if (first_window_ == Millis(0)) return state.firing;
  const Bound bound = state.firing ? Bound::kBest : Bound::kWorst;
  if (!damped()) return WorkbookFires(stamps, bound) != state.firing;
  if (BurnsAbove(first_window_, floor_thousandths_, stamps, bound) == state.firing) return false;
  if (!state.firing) {
    return std::ranges::any_of(policy_.alerts.tiers, [&](const Tier& tier) {
      return Uses(tier) && MayBeMet(tier, state, stamps);
    });
  }
  const std::vector<Millis> ladder = TierWindows(policy_, severity_);
  // The tiers may have changed since it fired.
  const Millis rung = ladder[std::min(state.rung, ladder.size() - 1)];
  return !BurnsAbove(rung, floor_thousandths_, stamps, bound);
}

bool AlertRule::ClearsAnyState(WallTime now) const {
  if (!damped()) return !WorkbookFires(Instant(now), Bound::kWorst);
  return std::ranges::none_of(TierWindows(policy_, severity_), [&](Millis window) {
    return BurnsAbove(window, floor_thousandths_, Instant(now), Bound::kWorst);
  });
}

bool AlertRule::Uses(const Tier& tier) const {
  return tier.severity == severity_ && Fits(tier, policy_.window);
}

// Wherever in `stamps` the window ends, it holds all of `always` and no more than `ever`.
Weights AlertRule::Weigh(Millis window, TimeRange stamps, Bound bound) const {
  const TimeRange first = Trailing(window, stamps.from);
  const TimeRange last = Trailing(window, stamps.to - Millis(1));
  const Weights ever = verdicts_.Weigh({first.from, last.to});
  if (first == last) return ever;
  const Weights always = verdicts_.Weigh(first.Within(last));
  if (bound == Bound::kWorst) return {always.good, ever.bad, ever.failures};
  return {ever.good, always.bad, always.failures};
}

bool AlertRule::BurnsAbove(Millis window, int64_t factor_thousandths, TimeRange stamps,
                           Bound bound) const {
  const Weights weights = Weigh(window, stamps, bound);
  return Outspends(weights.bad, weights.total(), objective_, factor_thousandths);
}

bool AlertRule::MayBeMet(const Tier& tier, const AlertState& state, TimeRange stamps) const {
  const Weights weights = Weigh(tier.long_window, stamps, Bound::kWorst);
  const Amount base = verdicts_.ledger().BudgetBase(tier.long_window, weights);
  if (!Outspends(weights.bad, base, objective_, tier.factor_thousandths)) return false;
  const bool cleared_lately =
      state.cleared && *state.cleared >= Trailing(tier.long_window, stamps.from).from;
  const int64_t new_failures =
      cleared_lately ? verdicts_.Weigh({*state.cleared + Millis(1), stamps.to}).failures
                     : weights.failures;
  return new_failures >= policy_.alerts.min_failures &&
         BurnsAbove(tier.short_window, tier.factor_thousandths, stamps, Bound::kWorst);
}

bool AlertRule::WorkbookFires(TimeRange stamps, Bound bound) const {
  return std::ranges::any_of(policy_.alerts.tiers, [&](const Tier& tier) {
    return Uses(tier) && BurnsAbove(tier.short_window, tier.factor_thousandths, stamps, bound) &&
           BurnsAbove(tier.long_window, tier.factor_thousandths, stamps, bound);
  });
}

}  // namespace sloprobe::slo
