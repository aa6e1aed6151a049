#include "slo/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/nearest.h"
#include "base/secret.h"
#include "base/text.h"

namespace sloprobe::slo {
namespace {

// What is read around the span at first. With the default tiers it is mostly enough.
constexpr Millis kFirstMargin = std::chrono::days(12);

// Absent if more of the history must be read.
std::optional<SloReport> ReportOnSlo(const History& history, Indicator indicator,
                                     const Span& span) {
  const TimeRange range = span.range;
  const Objective objective = *ObjectiveOf(*history.rules().policy, indicator);
  const Ledger& ledger = history.ledger(indicator);
  const TimeRange probed = history.series(indicator).extent().range().Within(range);
  const std::vector<TimeRange> excluded = history.Excluded(probed);
  const LedgerView verdicts(ledger, excluded);
  const Tally tally = verdicts.Count(range);
  const Weights weights = tally.weights();
  SloReport report = {
      .target = history.name(),
      .indicator = indicator,
      .objective = objective,
      .tally = tally,
      .availability = Availability(weights),
      .met = Met(weights, objective),
      .coverage = Coverage(ledger.Covered(range), range.length()),
      .budget_seconds = BudgetSeconds(objective, range.length()),
      .budget_remaining =
          BudgetRemaining(tally.bad, objective, ledger.BudgetBase(range.length(), weights)),
      .probed = probed,
  };
  if (probed.empty()) return report;
  std::optional<std::vector<AlertSpan>> alerts = history.Alerts(indicator, range, span.now);
  if (!alerts) return std::nullopt;
  report.alerts = *std::move(alerts);
  report.maintenance = history.Maintenance(probed);
  for (const Outage& outage : history.Outages(range, span.now)) {
    report.outages.push_back({outage, verdicts.Weigh(outage.range().Within(range)).bad});
  }
  if (indicator == Indicator::kAvailability) report.latency = history.Latency(range);
  return report;
}

// Absent if more of the history must be read.
std::optional<std::vector<SloReport>> ReportOnSlos(const History& history, const Span& span) {
  // Whether an open outage has met a long gap shows in the last verdict before now.
  const std::optional<Outage> latest = history.state().up.latest_outage;
  const bool has_future = history.series(Indicator::kAvailability).extent().last.from > span.now;
  if (latest && !latest->end && has_future && !history.held().Contains(span.now))
    return std::nullopt;

  std::vector<SloReport> reports;
  for (const Indicator indicator : kIndicators) {
    if (!ObjectiveOf(*history.rules().policy, indicator)) continue;
    std::optional<SloReport> report = ReportOnSlo(history, indicator, span);
    if (!report) return std::nullopt;
    reports.push_back(*std::move(report));
  }
  return reports;
}

// Gives none for a history without a verdict in the span, unless it is `wanted` anyway.
absl::StatusOr<std::vector<SloReport>> ReportOnHistory(const SeriesRegistry& registry,
                                                       const Rulebook& rulebook,
                                                       const std::string& name, const Span& span,
                                                       bool wanted) {
  const TimeRange range = span.range;
  for (Millis margin = kFirstMargin;; margin *= 4) {
    const TimeRange around = kAllTime.Within({range.from - margin, range.to + margin});
    absl::StatusOr<History> history = registry.Read(name, {around, range, range});
    if (!history.ok()) return history.status();
    if (!wanted && history->ledger(Indicator::kAvailability).Covered(range) == Millis(0)) {
      return std::vector<SloReport>();
    }
    history->JudgeBy(rulebook.For(*history));
    if (auto reports = ReportOnSlos(*history, span)) return *std::move(reports);
  }
}

std::vector<std::string> SortedOnce(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

absl::Status CheckKnown(const std::string& name, const std::vector<std::string>& known) {
  if (std::ranges::binary_search(known, name)) return absl::OkStatus();
  const std::vector<std::string_view> names(known.begin(), known.end());
  const std::string_view near = Nearest(name, names);
  return absl::NotFoundError(
      fmt::format("no target is called {}{}", Quote(RedactUrl(name)),
                  near.empty() ? "" : fmt::format("; did you mean {}?", Quote(near))));
}

// Missed, then met, then those with no verdict; and within each, by the budget that is left.
auto Badness(const SloReport& slo) {
  return std::tuple(!slo.met.has_value(), slo.met.value_or(true), slo.budget_remaining,
                    std::string_view(slo.target), slo.indicator);
}

}  // namespace

Rules Rulebook::For(const History& history) const {
  if (const auto own = targets.find(history.name()); own != targets.end()) return own->second;
  if (!history.rules().configured()) return defaults;
  Rules rules = history.rules();
  rules.maintenance = defaults.maintenance;
  if (objective) {
    Policy policy = *rules.policy;
    policy.objective = *objective;
    rules.policy = std::make_shared<const Policy>(std::move(policy));
  }
  return rules;
}

absl::StatusOr<Report> MakeReport(const SeriesRegistry& registry, const Rulebook& rulebook,
                                  const Span& span, const std::vector<std::string>& only) {
  std::vector<std::string> names = registry.Names();
  for (const auto& [name, rules] : rulebook.targets) names.push_back(name);
  names = SortedOnce(std::move(names));
  for (const std::string& name : only) {
    if (absl::Status status = CheckKnown(name, names); !status.ok()) return status;
  }
  if (!only.empty()) names = SortedOnce(only);

  Report report = {.span = span};
  for (const std::string& name : names) {
    const bool wanted = !only.empty() || rulebook.targets.contains(name);
    absl::StatusOr<std::vector<SloReport>> slos =
        ReportOnHistory(registry, rulebook, name, span, wanted);
    if (!slos.ok()) return slos.status();
    std::ranges::move(*slos, std::back_inserter(report.slos));
  }
  std::ranges::sort(report.slos, {}, Badness);
  return report;
}

}  // namespace sloprobe::slo
