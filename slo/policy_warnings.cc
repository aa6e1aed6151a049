#include "slo/policy_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

#include "slo/alert.h"
#include "slo/history.h"
#include "slo/tally.h"

namespace sloprobe::slo {
namespace {

double FactorOf(const Tier& tier) { return static_cast<double>(tier.factor_thousandths) / 1000; }

std::string DescribeTier(const Tier& tier) {
  return fmt::format("the {} tier of {}x over {}", Name(tier.severity), FactorOf(tier),
                     FormatDuration(tier.long_window));
}

std::string DescribeObjective(Indicator indicator, Objective objective) {
  return fmt::format("{}objective {}", indicator == Indicator::kLatency ? "latency " : "",
                     FormatPercent(objective.ratio(), 7));
}

std::optional<std::string> CoarseInterval(const Policy& policy, Indicator indicator,
                                          Objective objective, Millis interval) {
  const Tier* fastest = nullptr;
  for (const Tier& tier : policy.alerts.tiers) {
    if (!Fits(tier, policy.window)) continue;
    if (fastest == nullptr || tier.long_window < fastest->long_window) fastest = &tier;
  }
  const int failures = policy.alerts.min_failures;
  if (fastest == nullptr || !Outspends(failures * interval, fastest->long_window, objective,
                                       fastest->factor_thousandths)) {
    return std::nullopt;
  }
  const double allowed = BudgetSeconds(objective, fastest->long_window) * FactorOf(*fastest);
  Millis longest(static_cast<int64_t>(allowed * 1000 / failures + 1e-6));
  if (longest > std::chrono::seconds(1)) {
    longest = std::chrono::floor<std::chrono::seconds>(longest);
  }
  return fmt::format(
      "interval {} is too coarse for {}: {} failed {} {}, more than the {:g}s that {} allows; {}",
      FormatDuration(interval), DescribeObjective(indicator, objective), failures,
      failures == 1 ? "probe spends" : "probes spend", FormatDuration(failures * interval), allowed,
      DescribeTier(*fastest),
      longest >= kShortestInterval
          ? fmt::format("use an interval of {} or less", FormatDuration(longest))
          : "no interval is short enough, so lower the objective");
}

std::optional<std::string> UnreachableTier(const Tier& tier, Indicator indicator,
                                           Objective objective) {
  // Even if every probe fails, the burn rate is only 1 / (1 - objective).
  if (Outspends(Millis(1), Millis(1), objective, tier.factor_thousandths)) return std::nullopt;
  const double lowest = (std::floor((1 - 1 / FactorOf(tier)) * 1000 + 1e-6) + 1) / 1000;
  return fmt::format("{} is so low that {} can never fire; use {} or more, or a lower factor",
                     DescribeObjective(indicator, objective), DescribeTier(tier),
                     FormatPercent(lowest));
}

std::optional<std::string> NoTierFits(const Policy& policy) {
  const std::vector<Tier>& tiers = policy.alerts.tiers;
  const auto shortest = std::ranges::min_element(tiers, {}, &Tier::long_window);
  if (shortest == tiers.end() || Fits(*shortest, policy.window)) return std::nullopt;
  return fmt::format(
      "the window is shorter than every alert tier, so no burn-rate alert can fire; use a window "
      "of {} or more, or shorter tiers",
      FormatDuration(shortest->long_window));
}

}  // namespace

std::vector<std::string> PolicyWarnings(const Policy& policy, Millis interval) {
  std::vector<std::string> warnings;
  if (auto warning = NoTierFits(policy)) warnings.push_back(*warning);
  for (const Indicator indicator : kIndicators) {
    const std::optional<Objective> objective = ObjectiveOf(policy, indicator);
    if (!objective) continue;
    if (auto warning = CoarseInterval(policy, indicator, *objective, interval)) {
      warnings.push_back(*warning);
    }
    for (const Tier& tier : policy.alerts.tiers) {
      if (!Fits(tier, policy.window)) continue;
      if (auto warning = UnreachableTier(tier, indicator, *objective)) warnings.push_back(*warning);
    }
  }
  return warnings;
}

}  // namespace sloprobe::slo
