#include "slo/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/batches.h"
#include "slo/calendar.h"
#include "slo/replicas/merge.h"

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

Millis DisputedIn(TimeRange range, std::span<const TimeRange> disputed,
                  std::span<const TimeRange> excluded) {
  Millis time{};
  for (const TimeRange& dispute : Overlapping(disputed, range)) {
    for (const TimeRange& part : Subtract(dispute.Within(range), excluded)) time += part.length();
  }
  return time;
}

// Outages that were found anew in the verdicts held may reach beyond them.
bool MayHaveCutAnOutage(const History& history, const Span& span) {
  const TimeRange known = history.Known(Indicator::kAvailability);
  const std::optional<WallTime> first = history.ledger(Indicator::kAvailability).first();
  const std::vector<Outage> outages = history.Outages(span.range, span.now);
  if (outages.empty()) return false;
  const bool cut_start = known.from != kAllTime.from && outages.front().start == first;
  const bool is_open = history.has_open_outage() &&
                       history.up_state().latest_outage->start <= outages.back().range().to;
  return cut_start || (is_open && known.to != kAllTime.to);
}

// Absent if more of the history must be read.
std::optional<SloReport> ReportOnSlo(const MergedHistory& merged, Indicator indicator,
                                     const Span& span) {
  const History& history = merged.history;
  const TimeRange range = span.range;
  const Policy& policy = *history.rules().policy;
  const TimeRange probed = history.extent(indicator).range().Within(range);
  const std::vector<TimeRange> excluded = history.Excluded(probed);
  const LedgerView verdicts = history.View(indicator, excluded);
  SloReport report = {Attain(verdicts, *ObjectiveOf(policy, indicator), span.period())};
  report.target = history.name();
  report.indicator = indicator;
  report.counting = policy.counting;
  report.labels = history.rules().labels;
  if (indicator == Indicator::kLatency) report.threshold = policy.latency->threshold;
  report.span = span;
  report.probed = probed;
  report.blocked = history.BlockedTime(indicator, range);
  report.blocked_is_excused = history.blocking().blockage && history.blocking().blockage->excuses;
  report.parents = history.ParentCosts(indicator, range);
  report.composition = history.rules().composition;
  report.members = history.MemberCosts(range);
  if (probed.empty()) return report;
  report.disputed = DisputedIn(range, merged.disputed[indicator], excluded);

  std::optional<std::vector<AlertSpan>> alerts = history.Alerts(indicator, range, span.now);
  if (!alerts) return std::nullopt;
  report.alerts = *std::move(alerts);
  report.maintenance = history.Maintenance(probed);
  for (const Outage& outage : history.Outages(range, span.now)) {
    const Tally tally = verdicts.Count(outage.range().Within(range));
    report.outages.push_back({outage, tally.bad, tally.excluded,
                              history.members().FailedIn(outage.range()),
                              history.ParentsBehind(outage.range().Within(range))});
  }
  return report;
}

// Absent if more of the history must be read.
std::optional<std::vector<SloReport>> ReportOnSlos(const MergedHistory& merged, const Span& span) {
  const History& history = merged.history;
  if (MayHaveCutAnOutage(history, span)) return std::nullopt;
  // Whether an open outage has met a long gap shows in the last verdict before now.
  const std::optional<Outage> latest = history.state().up.latest_outage;
  const bool has_future = history.extent(Indicator::kAvailability).last.from > span.now;
  if (latest && !latest->end && has_future && !history.held().Contains(span.now))
    return std::nullopt;

  const std::optional<Percentiles> latency = history.Latency(span.range);
  std::vector<SloReport> reports;
  for (const Indicator indicator : kIndicators) {
    if (!ObjectiveOf(*history.rules().policy, indicator)) continue;
    std::optional<SloReport> report = ReportOnSlo(merged, indicator, span);
    if (!report) return std::nullopt;
    report->latency = latency;
    reports.push_back(*std::move(report));
  }
  return reports;
}

// False, with nothing added, if more of the history must be read.
bool AddSubject(const MergedHistory& merged, const ReportSubject& subject,
                const ReportRequest& request, Report& report) {
  const History& history = merged.history;
  if (!subject.even_if_unprobed &&
      history.verdicts(MainIndicator(*subject.rules.policy)).Covered(subject.span.range) ==
          Millis(0)) {
    return true;
  }
  std::optional<std::vector<SloReport>> slos = ReportOnSlos(merged, subject.span);
  if (!slos) return false;
  for (SloReport& slo : *slos) {
    slo.group = ValueOf(slo.labels, request.group_by);
    if (request.charts && slo.met) slo.charts = ChartsOf(history, slo.indicator, subject.span);
    report.slos.push_back(std::move(slo));
  }
  return true;
}

absl::Status AddSubjects(CopySource& source, std::vector<ReportSubject> subjects,
                         const SharedDeclarations& declarations, const ReportRequest& request,
                         Report& report) {
  for (Millis margin = kFirstMargin; !subjects.empty(); margin *= 4) {
    std::vector<CopyRequest> wanted;
    for (const ReportSubject& subject : subjects) {
      const TimeRange range = subject.span.range;
      const TimeRange around = kAllTime.Within({range.from - margin, range.to + margin});
      wanted.push_back({subject.name, {around, range, range}});
    }
    absl::StatusOr<std::vector<HistoryCopy>> read = source.ReadCopies(wanted);
    if (!read.ok()) return read.status();
    CopiesByName copies = SortCopies(*std::move(read));

    auto asked = wanted.begin();
    for (ReportSubject& subject : std::exchange(subjects, {})) {
      MergedHistory merged =
          MergeCopies(*asked++, std::move(copies[subject.name]), subject.rules, request.quorum);
      merged.history.SetDeclarations(declarations);
      if (!AddSubject(merged, subject, request, report)) subjects.push_back(std::move(subject));
    }
  }
  return absl::OkStatus();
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

absl::StatusOr<Report> MakeReport(CopySource& source, const Rulebook& rulebook,
                                  const ReportRequest& request) {
  const absl::StatusOr<ReportSubjects> subjects = ChooseSubjects(source, rulebook, request);
  if (!subjects.ok()) return subjects.status();

  Report report = {.span = request.span.plain(),
                   .scope = ScopeOf(request),
                   .group_by = request.group_by,
                   .quorum = request.quorum};
  for (const std::span<const ReportSubject> batch :
       InBatches(subjects->chosen, source.batch_size())) {
    absl::Status status =
        AddSubjects(source, {batch.begin(), batch.end()}, subjects->declarations, request, report);
    if (!status.ok()) return status;
  }
  report.absences = source.absences();
  std::ranges::sort(report.slos, {}, PlaceInReport);
  JoinSpans(report);
  return report;
}

}  // namespace sloprobe::slo
