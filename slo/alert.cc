#include "slo/alert.h"

#include <algorithm>
#include <span>
#include <utility>

#include "slo/calendar.h"

namespace sloprobe::slo {
namespace {

// Stepping through fewer probes than this is quicker than looking for a way past them.
constexpr int64_t kShortestSkip = 8;

// The good and bad probes before `end`.
std::vector<ProbeRun> CountedRuns(const LedgerView& probes, WallTime end) {
  std::vector<ProbeRun> counted;
  for (const TimeRange& range : Subtract({kAllTime.from, end}, probes.excluded())) {
    const std::vector<ProbeRun> runs = probes.ledger().Runs(range);
    counted.insert(counted.end(), runs.begin(), runs.end());
  }
  return counted;
}

// The last probe of `run`, from `time` on, at which each of `windows` weighs what it does at `time`
// because it loses a probe just like the one that it gains.
WallTime SteadyUntil(WallTime time, const ProbeRun& run, std::span<const ProbeRun> runs,
                     std::span<const Millis> windows) {
  WallTime until = run.last();
  if (until - time < kShortestSkip * run.interval) return time;
  for (const Millis window : windows) {
    const ProbeRun& leaving = *std::ranges::upper_bound(runs, time - window, {}, &ProbeRun::last);
    if (leaving.good != run.good || leaving.interval != run.interval ||
        leaving.start > time - window + run.interval) {
      return time;
    }
    until = std::min(until, leaving.last() + window);
  }
  return until - (until - time) % run.interval;
}

// The times at which `rule`, which has `windows`, fired over `runs`. The last may be endless.
std::vector<TimeRange> FiringTimes(const AlertRule& rule, std::span<const Millis> windows,
                                   std::span<const ProbeRun> runs) {
  std::vector<TimeRange> times;
  AlertState state;
  for (const ProbeRun& run : runs) {
    for (WallTime time = run.start; time < run.end(); time += run.interval) {
      const bool was_firing = state.firing;
      state = rule.Step(state, time);
      if (state.firing && !was_firing) times.push_back({time, kAllTime.to});
      if (!state.firing && was_firing) times.back().to = time;
      if (run.good && !state.firing && rule.Quiet(time)) break;
      // Failures add up to `min_failures` even while the weights stand still.
      if (run.good || state.firing) time = SteadyUntil(time, run, runs, windows);
    }
  }
  return times;
}

}  // namespace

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
                     const LedgerView& probes)
    : policy_(policy), objective_(objective), severity_(severity), probes_(probes) {
  for (const Tier& tier : policy.alerts.tiers) {
    if (!Uses(tier)) continue;
    const bool first = first_window_ == Millis(0);
    if (first || tier.short_window < first_window_) first_window_ = tier.short_window;
    if (first || tier.factor_thousandths < floor_thousandths_) {
      floor_thousandths_ = tier.factor_thousandths;
    }
  }
}

AlertState AlertRule::Step(AlertState state, WallTime now) const {
  if (first_window_ == Millis(0)) return {};
  // After the clock stepped back, a time of clearing in the future would bar every failure.
  if (state.cleared > now) state.cleared = now;
  if (policy_.alerts.style == AlertPolicy::Style::kDamped) return StepDamped(state, now);
  return {.firing = WorkbookFires(now)};
}

bool AlertRule::Firing(const AlertState& state, WallTime now) const {
  if (policy_.alerts.style == AlertPolicy::Style::kWorkbook) return WorkbookFires(now);
  return state.firing && first_window_ != Millis(0);
}

bool AlertRule::Quiet(WallTime now) const {
  const auto clean = [&](Millis window) {
    return probes_.Weigh(Trailing(window, now)).bad_probes == 0;
  };
  if (policy_.alerts.style == AlertPolicy::Style::kDamped) {
    // Good probes never add to what a long window has spent.
    const auto spent = [&](const Tier& tier) {
      return Uses(tier) && Outspends(probes_.Weigh(Trailing(tier.long_window, now)).bad,
                                     tier.long_window, objective_, tier.factor_thousandths);
    };
    return clean(first_window_) || std::ranges::none_of(policy_.alerts.tiers, spent);
  }
  return std::ranges::all_of(policy_.alerts.tiers, [&](const Tier& tier) {
    return !Uses(tier) || clean(tier.short_window);
  });
}

bool AlertRule::Uses(const Tier& tier) const {
  return tier.severity == severity_ && Fits(tier, policy_.window);
}

bool AlertRule::BurnsAbove(Millis window, int64_t factor_thousandths, WallTime now) const {
  const Weights weights = probes_.Weigh(Trailing(window, now));
  return Outspends(weights.bad, weights.total(), objective_, factor_thousandths);
}

bool AlertRule::IsMet(const Tier& tier, const AlertState& state, WallTime now) const {
  TimeRange range = Trailing(tier.long_window, now);
  if (!Outspends(probes_.Weigh(range).bad, tier.long_window, objective_, tier.factor_thousandths)) {
    return false;
  }
  if (state.cleared) range.from = std::max(range.from, *state.cleared + Millis(1));
  return probes_.Weigh(range).bad_probes >= policy_.alerts.min_failures &&
         BurnsAbove(tier.short_window, tier.factor_thousandths, now);
}

bool AlertRule::WorkbookFires(WallTime now) const {
  return std::ranges::any_of(policy_.alerts.tiers, [&](const Tier& tier) {
    return Uses(tier) && BurnsAbove(tier.short_window, tier.factor_thousandths, now) &&
           BurnsAbove(tier.long_window, tier.factor_thousandths, now);
  });
}

AlertState AlertRule::StepDamped(AlertState state, WallTime now) const {
  const bool burning = BurnsAbove(first_window_, floor_thousandths_, now);
  if (burning == state.firing) return state;

  if (state.firing) {
    const std::vector<Millis> ladder = TierWindows(policy_, severity_);
    // The tiers may have changed since it fired.
    const Millis window = ladder[std::min(state.rung, ladder.size() - 1)];
    if (BurnsAbove(window, floor_thousandths_, now)) return state;
    return {.firing = false, .rung = state.rung, .cleared = now};
  }

  const auto met = [&](const Tier& tier) { return Uses(tier) && IsMet(tier, state, now); };
  if (std::ranges::none_of(policy_.alerts.tiers, met)) return state;
  const std::vector<Millis> ladder = TierWindows(policy_, severity_);
  const bool relapse = state.cleared && now - *state.cleared <= ladder.back();
  state.firing = true;
  state.rung = relapse ? std::min(state.rung + 1, ladder.size() - 1) : 0;
  return state;
}

std::vector<AlertSpan> ReplayAlerts(const Policy& policy, Objective objective,
                                    const LedgerView& probes, TimeRange range) {
  const std::vector<ProbeRun> runs = CountedRuns(probes, range.to);
  std::vector<AlertSpan> spans;
  for (const Severity severity : kSeverities) {
    const AlertRule rule(policy, objective, severity, probes);
    const std::vector<Millis> windows = TierWindows(policy, severity);
    for (const TimeRange& firing : FiringTimes(rule, windows, runs)) {
      for (const TimeRange& shown : Subtract(firing, probes.excluded())) {
        if (shown.Within(range).empty()) continue;
        spans.push_back({severity, shown.from});
        if (shown.to < range.to) spans.back().end = shown.to;
      }
    }
  }
  std::ranges::sort(spans, {},
                    [](const AlertSpan& span) { return std::pair(span.start, span.severity); });
  return spans;
}

}  // namespace sloprobe::slo
