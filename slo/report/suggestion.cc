#include "slo/report/suggestion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "slo/attainment.h"
#include "slo/calendar.h"
#include "slo/figure_text.h"
#include "slo/policy_warnings.h"

namespace sloprobe::slo {
namespace {

constexpr std::array<Objective, 7> kUsualObjectives = {{{900'000'000},
                                                        {950'000'000},
                                                        {990'000'000},
                                                        {995'000'000},
                                                        {999'000'000},
                                                        {999'500'000},
                                                        {999'900'000}}};
constexpr std::array<Objective, 3> kLatencyObjectives = {
    {{980'000'000}, {950'000'000}, {800'000'000}}};
constexpr double kPercentileError = 1.05;
// Less would not even have seen the busiest hour of a day.
constexpr Millis kShortestBasis = std::chrono::days(1);

Indicator MainOf(const History& history) { return MainIndicator(*history.rules().policy); }

struct PastMonth {
  absl::CivilMonth name;
  TimeRange range;
  Weights weights;
  Amount budget_base;
  bool judged = false;  // Enough of it is known.
};

std::vector<PastMonth> MonthsOf(const History& history, TimeRange range) {
  const absl::TimeZone zone = history.rules().policy->window.zone;
  std::vector<PastMonth> months;
  for (absl::CivilMonth month(LocalDay(range.from, zone)); MonthRange(month, zone).from < range.to;
       ++month) {
    const TimeRange whole = MonthRange(month, zone);
    const Weights weights = history.Count(MainOf(history), whole).weights();
    const double coverage =
        Coverage(history.verdicts(MainOf(history)).Covered(whole), whole.length());
    if (weights.empty()) continue;
    // Of a month's events, the unknown part is taken to have been as busy as the rest.
    const Amount base =
        history.rules().counts_requests()
            ? Amount(std::llround(static_cast<double>(weights.total().count()) / coverage))
            : Amount(whole.length());
    months.push_back({month, whole, weights, base, coverage >= kScantCoverage});
  }
  return months;
}

size_t CountPages(History& history, Objective objective, TimeRange range, WallTime now) {
  Rules rules = history.rules();
  Policy policy = *rules.policy;
  policy.objective = objective;
  rules.policy = std::make_shared<const Policy>(std::move(policy));
  history.JudgeBy(std::move(rules));
  const auto alerts = history.Alerts(MainOf(history), range, now);
  return alerts ? std::ranges::count(*alerts, Severity::kPage, &AlertSpan::severity) : 0;
}

ObjectiveTrial TryObjective(Objective objective, const std::vector<PastMonth>& months) {
  ObjectiveTrial trial = {.objective = objective};
  Weights all;
  for (const auto& [name, range, weights, budget_base, judged] : months) {
    all = all + weights;
    if (!judged && BudgetRemaining(weights.bad, objective, budget_base) >= 0) continue;
    ++trial.months;
    if (Met(weights, objective) == true) ++trial.months_met;
  }
  trial.held = !months.empty() && trial.months_met == trial.months;
  if (std::ranges::none_of(months, &PastMonth::judged)) trial.held &= Met(all, objective) == true;
  return trial;
}

// The next of 1, 2, 2.5, 5 and their powers of ten.
Millis RoundUpThreshold(double seconds) {
  for (Millis power(1);; power *= 10) {
    for (const Millis step : {power, 2 * power, 5 * power / 2, 5 * power}) {
      if (ToSeconds(step) >= seconds) return step;
    }
  }
}

// A threshold above the slowest month's p99. A failed probe is bad for latency too, so the
// objective leaves room for both kinds.
std::optional<LatencyObjective> SuggestLatency(const History& history, TimeRange whole,
                                               const std::vector<PastMonth>& months,
                                               Objective availability) {
  std::optional<Percentiles> slowest = history.Latency(whole);
  if (!slowest) return std::nullopt;
  for (const PastMonth& month : months) {
    const std::optional<Percentiles> latency = history.Latency(month.range);
    if (month.judged && latency && latency->p99 > slowest->p99) slowest = latency;
  }
  const auto* objective = std::ranges::find_if(kLatencyObjectives, [&](Objective candidate) {
    return candidate.ratio() <= 0.99 * availability.ratio();
  });
  if (objective == kLatencyObjectives.end()) return std::nullopt;
  return LatencyObjective{RoundUpThreshold(kPercentileError * ToSeconds(slowest->p99)), *objective};
}

std::vector<std::string> NotesOn(const Suggestion& suggestion, const std::vector<PastMonth>& months,
                                 Millis interval) {
  if (suggestion.covered < kShortestBasis)
    return {"Nothing is suggested from less than a day of verdicts. Ask again later."};
  std::vector<std::string> thin;
  for (const PastMonth& month : months) {
    if (!month.judged) thin.push_back(absl::FormatCivilTime(month.name));
  }
  std::vector<std::string> notes;
  if (suggestion.months == 0) {
    notes.push_back(
        fmt::format("This rests on {} of verdicts, under half of any month. Ask again later.",
                    FormatRoughly(suggestion.covered)));
  } else if (!thin.empty()) {
    notes.push_back(fmt::format(
        "Under half is known of {}. Such a month counts only where it spent a whole month's "
        "budget, so a report may show it as missed.",
        fmt::join(thin, ", ")));
  }
  if (!suggestion.policy) {
    notes.emplace_back("No objective that was tried would have held.");
  } else if (interval > Millis(0)) {
    std::ranges::move(PolicyWarnings(*suggestion.policy, interval), std::back_inserter(notes));
  }
  return notes;
}

std::string PercentNumber(Objective objective) {
  return fmt::format("{:.9g}", 100 * objective.ratio());
}

}  // namespace

Suggestion Suggest(History history, WallTime now) {
  const Rules rules = history.rules();
  const TimeRange range = history.extent().range().Within({kAllTime.from, now});
  const std::vector<PastMonth> months = MonthsOf(history, range);
  Suggestion suggestion = {
      .range = range,
      .covered = history.verdicts(MainOf(history)).Covered(range),
      .months = static_cast<size_t>(std::ranges::count_if(months, &PastMonth::judged)),
      .latency = history.Latency(range)};

  std::set<int64_t> objectives = {rules.policy->objective.parts_per_billion};
  for (const Objective usual : kUsualObjectives) objectives.insert(usual.parts_per_billion);
  for (const int64_t parts : objectives) {
    ObjectiveTrial& trial = suggestion.trials.emplace_back(TryObjective({parts}, months));
    trial.pages = CountPages(history, trial.objective, range, now);
    if (!trial.held || suggestion.covered < kShortestBasis) continue;
    suggestion.policy = *rules.policy;
    suggestion.policy->objective = trial.objective;
  }
  if (suggestion.policy) {
    suggestion.policy->latency =
        SuggestLatency(history, range, months, suggestion.policy->objective);
  }
  suggestion.notes =
      NotesOn(suggestion, months, rules.counts_requests() ? Millis(0) : rules.interval);
  return suggestion;
}

std::string SloBlock(const Policy& policy) {
  std::string block = fmt::format("slo:\n  objective: {}\n", PercentNumber(policy.objective));
  if (WindowName(policy.window) != WindowName({}))
    block += fmt::format("  window: {}\n", WindowName(policy.window));
  if (policy.window.zone != absl::UTCTimeZone())
    block += fmt::format("  timezone: {}\n", policy.window.zone.name());
  if (policy.latency) {
    block += fmt::format("  latency: {{threshold: {}, objective: {}}}\n",
                         FormatDuration(policy.latency->threshold),
                         PercentNumber(policy.latency->objective));
  }
  return block;
}

}  // namespace sloprobe::slo
