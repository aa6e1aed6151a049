// The table and Markdown. They have the same parts, and differ only in markup.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <utility>
#include <vector>

#include "slo/figure_text.h"
#include "slo/report/format.h"
#include "slo/report/table.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

struct ReportPart {
  std::string title;
  Table table;
  size_t left_out = 0;
  std::string summary;
};

struct Markup {
  std::string_view title;
  std::string_view heading;
  std::string_view after_heading;
  std::string (*escape)(std::string_view);
  std::string (Table::*table)() const;
};

std::string ReportTitle(const Report& report) {
  const Span& span = report.span;
  if (span.window) {
    return fmt::format("SLO report: each SLO's own window, as of {} {}",
                       LocalMinute(span.now, span.zone), span.zone.name());
  }
  if (report.zones_differ) return "SLO report: " + SpanInOwnZones(report);
  return fmt::format("SLO report: {} to {} {}", LocalMinute(span.range.from, span.zone),
                     LocalMinute(span.range.to, span.zone), span.zone.name());
}

std::string ReportSummary(const Report& report, const Markup& markup) {
  std::string text;
  if (const std::string note = MissingNote(report.absences); !note.empty())
    text += markup.escape(note) + '\n';
  if (!report.scope.empty()) {
    text += markup.escape(fmt::format("Only: {}.", fmt::join(report.scope, ", "))) + '\n';
  }
  if (!report.slos.empty()) {
    text += ResultsText(Results::Of(report.slos)) + ".\n";
  } else {
    text += report.scope.empty() ? "No target was probed in this time.\n"
                                 : "No such target was probed in this time.\n";
  }
  for (const std::string& note : {PartialNote(report), DisputeNote(report)}) {
    if (!note.empty()) text += note + '\n';
  }
  return text;
}

ReportPart OverviewPart(const Report& report, std::span<const SloReport> section) {
  ReportPart part = {.table = {.columns = {{"Target"},
                                           {"SLO"},
                                           {"Window"},
                                           {"Result"},
                                           {"Objective", true},
                                           {"Achieved", true},
                                           {"Budget", true},
                                           {"Left", true},
                                           {"Good", true},
                                           {"Bad", true},
                                           {"Excluded", true},
                                           {"Unknown", true},
                                           {"Disputed", true},
                                           {"Outages", true},
                                           {"Pages", true},
                                           {"Note"}}}};
  if (!report.group_by.empty()) {
    part.title = SectionTitle(report, section.front());
    part.summary = ResultsText(Results::Of(section)) + ".\n";
  }
  const bool names_spans = report.span.window || report.zones_differ;
  for (const SloReport& slo : section) {
    part.table.rows.push_back(
        {slo.target, std::string(Name(slo.indicator)), names_spans ? SpanName(slo.span) : "",
         ResultWord(slo.met), FormatObjective(slo.objective),
         slo.availability ? FormatAchieved(*slo.availability, slo.objective) : "-", BudgetText(slo),
         slo.met ? FormatBudgetLeft(slo.budget_remaining) : "-", AmountText(slo.tally.good, slo),
         AmountText(slo.tally.bad, slo), FormatRoughly(slo.tally.excluded),
         FormatRoughly(slo.tally.unknown),
         slo.disputed > Millis(0) ? FormatRoughly(slo.disputed) : "",
         slo.counting == Counting::kTime ? std::to_string(slo.outages.size()) : "-",
         std::to_string(CountAlerts(slo, Severity::kPage)), CoverageNote(slo)});
  }
  return part;
}

std::string LengthOrOpen(WallTime start, std::optional<WallTime> end) {
  return end ? FormatRoughly(*end - start) : "not ended";
}

std::string OutageLength(const Outage& outage) {
  const bool unseen = outage.end && !outage.end_seen;
  return (unseen ? "at least " : "") + LengthOrOpen(outage.start, outage.end);
}

ReportPart OutagesPart(const Report& report) {
  ReportPart part = {"Outages",
                     {{{"Target"},
                       {"Start"},
                       {"Length", true},
                       {"Spent", true},
                       {"Excused", true},
                       {"Reason"},
                       {"Error"}}}};
  for (const SloReport& slo : report.slos) {
    if (slo.indicator != Indicator::kAvailability) continue;
    part.left_out += slo.outages.size();
    for (const ReportedOutage* reported : Foremost(slo.outages, &ReportedOutage::cost)) {
      const auto& [outage, cost, excused, members, blocked_by] = *reported;
      std::string error(outage.error());
      if (!blocked_by.empty())
        error += fmt::format("{}{}", error.empty() ? "" : "; ", BlockedByText(blocked_by));
      part.table.rows.push_back({slo.target, MomentIn(report, slo, outage.start),
                                 OutageLength(outage), FormatRoughly(cost.time()),
                                 excused > Millis(0) ? FormatRoughly(excused) : "",
                                 std::string(ReasonOf(outage)), std::move(error)});
    }
  }
  part.left_out -= part.table.rows.size();
  return part;
}

ReportPart MembersPart(const Report& report) {
  ReportPart part = {
      "What members spent",
      {{{"Composite"}, {"Member"}, {"Bad", true}, {"Spent", true}, {"Of budget", true}}}};
  for (const SloReport& slo : report.slos) {
    part.left_out += std::ranges::count_if(
        slo.members, [](const MemberCost& member) { return member.bad > Millis(0); });
    for (const MemberCost& member : ListedMembers(slo)) {
      part.table.rows.push_back({slo.target, member.name, FormatRoughly(member.bad),
                                 FormatRoughly(member.spent()),
                                 FormatBudgetSpent(ShareOfBudget(member.spent_seconds, slo))});
    }
  }
  part.left_out -= part.table.rows.size();
  return part;
}

ReportPart ParentsPart(const Report& report) {
  ReportPart part = {"What dependencies cost",
                     {{{"Target"}, {"SLO"}, {"Depends on"}, {"Bad", true}, {"Of budget", true}}}};
  for (const SloReport& slo : report.slos) {
    for (const auto& [parent, cost] : slo.parents) {
      if (cost == Millis(0)) continue;
      part.table.rows.push_back(
          {slo.target, std::string(Name(slo.indicator)), parent, FormatRoughly(cost),
           slo.blocked_is_excused ? "excused"
                                  : FormatBudgetSpent(ShareOfBudget(ToSeconds(cost), slo))});
    }
  }
  return part;
}

ReportPart AlertsPart(const Report& report) {
  ReportPart part = {"Alerts, as the current configuration gives them",
                     {{{"Target"}, {"SLO"}, {"Severity"}, {"Start"}, {"Length", true}}}};
  const auto urgency = [](const AlertSpan* alert) {
    return std::pair(alert->severity == Severity::kPage,
                     alert->end.value_or(kAllTime.to) - alert->start);
  };
  for (const SloReport& slo : report.slos) {
    part.left_out += slo.alerts.size();
    for (const AlertSpan* alert : Foremost(slo.alerts, urgency)) {
      part.table.rows.push_back(
          {slo.target, std::string(Name(slo.indicator)), std::string(Name(alert->severity)),
           MomentIn(report, slo, alert->start), LengthOrOpen(alert->start, alert->end)});
    }
  }
  part.left_out -= part.table.rows.size();
  return part;
}

ReportPart MaintenancePart(const Report& report) {
  ReportPart part = {"Maintenance",
                     {{{"Start"}, {"Length", true}, {"Reason"}, {"Targets"}, {"Declared"}}}};
  for (const auto& [reason, range, slos, declared] : MaintenanceOf(report)) {
    part.table.rows.push_back({MomentIn(report, *slos.front(), range.from),
                               FormatRoughly(range.length()), reason,
                               TargetsText(slos.front()->target, slos.size()),
                               DeclaredText(report, *slos.front(), declared)});
  }
  return part;
}

ReportPart LatencyPart(const Report& report) {
  ReportPart part = {"Latency of successful probes",
                     {{{"Target"}, {"p50", true}, {"p95", true}, {"p99", true}}}};
  for (const SloReport& slo : report.slos) {
    if (!slo.latency || slo.indicator != Indicator::kAvailability) continue;
    part.table.rows.push_back({slo.target, FormatLatency(slo.latency->p50),
                               FormatLatency(slo.latency->p95), FormatLatency(slo.latency->p99)});
  }
  return part;
}

std::string WritePart(const ReportPart& part, const Markup& markup) {
  if (part.table.rows.empty()) return "";
  std::string text = "\n";
  if (!part.title.empty()) {
    text +=
        fmt::format("{}{}\n{}", markup.heading, markup.escape(part.title), markup.after_heading);
  }
  if (!part.summary.empty()) text.append(part.summary).append(markup.after_heading);
  text += (part.table.*markup.table)();
  if (part.left_out > 0) {
    text += fmt::format("\nAnd {} lesser ones, which the json format lists.\n", part.left_out);
  }
  return text;
}

std::string WriteText(const Report& report, const Markup& markup) {
  std::string text = fmt::format("{}{}\n{}{}", markup.title, ReportTitle(report),
                                 markup.after_heading, ReportSummary(report, markup));
  for (const std::span<const SloReport> section : report.Sections()) {
    text += WritePart(OverviewPart(report, section), markup);
  }
  for (const auto make :
       {OutagesPart, MembersPart, ParentsPart, AlertsPart, MaintenancePart, LatencyPart}) {
    text += WritePart(make(report), markup);
  }
  return text;
}

}  // namespace

std::string FormatTable(const Report& report) {
  return WriteText(report, {"", "", "", Printable, &Table::ToText});
}

std::string FormatMarkdown(const Report& report) {
  return WriteText(report, {"# ", "## ", "\n", EscapeMarkdown, &Table::ToMarkdown});
}

}  // namespace sloprobe::slo
