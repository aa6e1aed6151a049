#include "slo/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <string_view>
#include <tuple>
#include <utility>

#include "slo/calendar.h"

namespace sloprobe::slo {
namespace {

// What is read around the span at first. With the default tiers it is mostly enough.
constexpr Millis kFirstMargin = std::chrono::days(12);
constexpr int kChartSteps = 90;
constexpr int64_t kMostChartedDays = 93;

SloCharts ChartsOf(const History& history, Indicator indicator, const Span& span) {
  const int64_t days =
      LocalDay(span.range.to - Millis(1), span.zone) - LocalDay(span.range.from, span.zone) + 1;
  const auto days_in_one =
      static_cast<int>(days <= kMostChartedDays ? 1 : 7 * (1 + days / (7 * kMostChartedDays)));
  return {BurnDown(history, indicator, span.period(), kChartSteps),
          DailyHistory(history, indicator, span.range, span.zone, days_in_one), days_in_one};
}

// Absent if more of the history must be read.
std::optional<SloReport> ReportOnSlo(const History& history, Indicator indicator,
                                     const Span& span) {
  const TimeRange range = span.range;
  const Policy& policy = *history.rules().policy;
  const TimeRange probed = history.series(indicator).extent().range().Within(range);
  const std::vector<TimeRange> excluded = history.Excluded(probed);
  const LedgerView verdicts(history.ledger(indicator), excluded);
  SloReport report = {Attain(verdicts, *ObjectiveOf(policy, indicator), span.period())};
  report.target = history.name();
  report.indicator = indicator;
  report.labels = history.rules().labels;
  if (indicator == Indicator::kLatency) report.threshold = policy.latency->threshold;
  report.span = span;
  report.probed = probed;
  if (probed.empty()) return report;

  std::optional<std::vector<AlertSpan>> alerts = history.Alerts(indicator, range, span.now);
  if (!alerts) return std::nullopt;
  report.alerts = *std::move(alerts);
  report.maintenance = history.Maintenance(probed);
  for (const Outage& outage : history.Outages(range, span.now)) {
    const Tally tally = verdicts.Count(outage.range().Within(range));
    report.outages.push_back({outage, tally.bad, tally.excluded});
  }
  return report;
}

// Absent if more of the history must be read.
std::optional<std::vector<SloReport>> ReportOnSlos(const History& history, const Span& span) {
  // Whether an open outage has met a long gap shows in the last verdict before now.
  const std::optional<Outage> latest = history.state().up.latest_outage;
  const bool has_future = history.series(Indicator::kAvailability).extent().last.from > span.now;
  if (latest && !latest->end && has_future && !history.held().Contains(span.now))
    return std::nullopt;

  const std::optional<Percentiles> latency = history.Latency(span.range);
  std::vector<SloReport> reports;
  for (const Indicator indicator : kIndicators) {
    if (!ObjectiveOf(*history.rules().policy, indicator)) continue;
    std::optional<SloReport> report = ReportOnSlo(history, indicator, span);
    if (!report) return std::nullopt;
    report->latency = latency;
    reports.push_back(*std::move(report));
  }
  return reports;
}

absl::StatusOr<std::vector<SloReport>> ReportOnSubject(const SeriesRegistry& registry,
                                                       const ReportSubject& subject,
                                                       const ReportRequest& request) {
  const TimeRange range = subject.span.range;
  for (Millis margin = kFirstMargin;; margin *= 4) {
    const TimeRange around = kAllTime.Within({range.from - margin, range.to + margin});
    absl::StatusOr<History> history = registry.Read(subject.name, {around, range, range});
    if (!history.ok()) return history.status();
    if (!subject.even_if_unprobed &&
        history->ledger(Indicator::kAvailability).Covered(range) == Millis(0)) {
      return std::vector<SloReport>();
    }
    history->JudgeBy(subject.rules);
    std::optional<std::vector<SloReport>> reports = ReportOnSlos(*history, subject.span);
    if (!reports) continue;
    for (SloReport& slo : *reports) {
      slo.group = ValueOf(slo.labels, request.group_by);
      if (request.charts && slo.met) slo.charts = ChartsOf(*history, slo.indicator, subject.span);
    }
    return *std::move(reports);
  }
}

// By group, with the targets that have none last. Then missed, met and those with no verdict, each
// by the budget that is left.
auto PlaceInReport(const SloReport& slo) {
  return std::tuple(slo.group.empty(), std::string_view(slo.group), !slo.met.has_value(),
                    slo.met.value_or(true), slo.budget_remaining, std::string_view(slo.target),
                    slo.indicator);
}

void JoinSpans(Report& report) {
  if (report.slos.empty()) return;
  const Span& first = report.slos.front().span;
  report.span = first;
  for (const SloReport& slo : report.slos) {
    report.spans_differ |= slo.span.range != first.range || slo.span.window != first.window;
    report.zones_differ |= slo.span.zone != first.zone;
    report.span.range = report.span.range.Joined(slo.span.range);
    report.span.period_end = std::max(report.span.period_end, slo.span.period_end);
  }
  if (report.zones_differ) report.span.zone = absl::UTCTimeZone();
}

std::vector<std::string> ScopeOf(const ReportRequest& request) {
  std::vector<std::string> scope = request.targets;
  for (const auto& [name, value] : request.labels.terms())
    scope.push_back(fmt::format("{}={}", name, value));
  if (request.shortlist) scope.push_back(request.shortlist->words);
  return scope;
}

}  // namespace

Results Results::Of(std::span<const SloReport> slos) {
  Results results;
  for (const SloReport& slo : slos) {
    if (!slo.met) {
      ++results.no_data;
    } else {
      ++(*slo.met ? results.met : results.missed);
    }
  }
  return results;
}

std::vector<std::span<const SloReport>> Report::Sections() const {
  std::vector<std::span<const SloReport>> sections;
  for (auto first = slos.begin(); first != slos.end();) {
    const auto end = std::find_if(first, slos.end(),
                                  [&](const SloReport& slo) { return slo.group != first->group; });
    sections.emplace_back(first, end);
    first = end;
  }
  return sections;
}

absl::StatusOr<Report> MakeReport(const SeriesRegistry& registry, const Rulebook& rulebook,
                                  const ReportRequest& request) {
  const auto subjects = ChooseSubjects(registry, rulebook, request);
  if (!subjects.ok()) return subjects.status();
  Report report = {
      .span = request.span.plain(), .scope = ScopeOf(request), .group_by = request.group_by};
  for (const ReportSubject& subject : *subjects) {
    absl::StatusOr<std::vector<SloReport>> slos = ReportOnSubject(registry, subject, request);
    if (!slos.ok()) return slos.status();
    std::ranges::move(*slos, std::back_inserter(report.slos));
  }
  std::ranges::sort(report.slos, {}, PlaceInReport);
  JoinSpans(report);
  return report;
}

}  // namespace sloprobe::slo
