#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "base/text.h"
#include "slo/figure_text.h"
#include "slo/report/format.h"
#include "slo/report/program_text.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

std::string JsonTime(std::optional<WallTime> time) {
  return time ? Quote(FormatTime(*time)) : "null";
}

template <typename Item, typename Write>
std::string JsonList(const std::vector<Item>& items, std::string_view indent, Write write) {
  std::string list = "[";
  for (const Item& item : items) {
    list += fmt::format("{}\n{}{}", &item == items.data() ? "" : ",", indent, write(item));
  }
  return list + ']';
}

std::string ParentJson(const ParentCost& parent) {
  return fmt::format(R"({{"name": {}, "cost_seconds": {}}})", Quote(parent.name),
                     InSeconds(parent.cost));
}

std::string OutageJson(const ReportedOutage& reported) {
  std::vector<std::string> parents;
  std::ranges::transform(reported.blocked_by, std::back_inserter(parents), ParentJson);
  const Outage& outage = reported.outage;
  std::vector<std::string> members;
  std::ranges::transform(reported.members, std::back_inserter(members), Quote);
  return fmt::format(R"({{"start": {}, "end": {}, "end_seen": {}, "reason": "{}", "error": {}, )"
                     R"("bad_seconds": {}, "excused_seconds": {}, "members": [{}], )"
                     R"("blocked_by": [{}]}})",
                     JsonTime(outage.start), JsonTime(outage.end), outage.end_seen,
                     ReasonOf(outage), Quote(outage.error()), InSeconds(reported.cost.time()),
                     InSeconds(reported.excused), fmt::join(members, ", "),
                     fmt::join(parents, ", "));
}

std::string AlertJson(const AlertSpan& alert) {
  return fmt::format(R"({{"severity": "{}", "start": {}, "end": {}}})", Name(alert.severity),
                     JsonTime(alert.start), JsonTime(alert.end));
}

std::string MaintenanceJson(const AppliedMaintenance& applied) {
  const SharedWindow& declared = applied.declared;
  return fmt::format(
      R"({{"reason": {}, "start": {}, "end": {}, "id": {}, "created_at": {}, "created_by": {}}})",
      Quote(applied.reason), JsonTime(applied.range.from), JsonTime(applied.range.to),
      declared ? Quote(declared->id) : "null", declared ? JsonTime(declared->created.time) : "null",
      declared ? Quote(declared->created.by) : "null");
}

std::string LatencyJson(const std::optional<Percentiles>& latency) {
  if (!latency) return "null";
  return fmt::format(R"({{"p50": {}, "p95": {}, "p99": {}}})", ToSeconds(latency->p50),
                     ToSeconds(latency->p95), ToSeconds(latency->p99));
}

std::string JsonTextOrNull(std::string_view text) { return text.empty() ? "null" : Quote(text); }

std::string LabelsJson(const Labels& labels) {
  std::string members;
  for (const auto& [name, value] : labels) {
    members += fmt::format("{}{}: {}", members.empty() ? "" : ", ", Quote(name), Quote(value));
  }
  return '{' + members + '}';
}

std::string SpanMembers(const Span& span, std::string_view zone) {
  return fmt::format(R"("from": {}, "to": {}, "timezone": {}, "partial": {})",
                     JsonTime(span.range.from), JsonTime(span.range.to), Quote(zone),
                     span.partial());
}

std::string MemberJson(const MemberCost& member, const SloReport& slo) {
  return fmt::format(
      R"({{"name": {}, "bad_seconds": {}, "spent_seconds": {}, "budget_spent": {}}})",
      Quote(member.name), InSeconds(member.bad), member.spent_seconds,
      ShareOfBudget(member.spent_seconds, slo));
}

std::string SloJson(const SloReport& slo) {
  constexpr std::string_view kIndent = "    ";
  return fmt::format(
      R"({{"target": {}, "slo": "{}", "objective": {}, "availability": {}, "met": {},
   "labels": {}, "group": {}, "threshold_seconds": {},
   "window": {}, {},
   "good_seconds": {}, "bad_seconds": {}, "excluded_seconds": {}, "unknown_seconds": {},
   "good_events": {}, "bad_events": {}, "budget_events": {}, "estimated": {},
   "coverage": {}, "budget_seconds": {}, "budget_remaining": {},
   "disputed_seconds": {}, "latency_seconds": {},
   "dependency_seconds": {}, "dependencies_excused": {}, "dependencies": {},
   "members": {},
   "outages": {},
   "alerts": {},
   "maintenance": {}}})",
      Quote(slo.target), Name(slo.indicator), slo.objective.ratio(),
      ValueOr(slo.availability, "null"), ValueOr(slo.met, "null"), LabelsJson(slo.labels),
      JsonTextOrNull(slo.group), ValueOr(ThresholdSeconds(slo), "null"),
      JsonTextOrNull(slo.span.window ? WindowName(*slo.span.window) : ""),
      SpanMembers(slo.span, ZoneOfRow(slo)), SecondsOr(slo.tally.good, slo, "null"),
      SecondsOr(slo.tally.bad, slo, "null"), InSeconds(slo.tally.excluded),
      InSeconds(slo.tally.unknown), EventsOr(slo.tally.good, slo, "null"),
      EventsOr(slo.tally.bad, slo, "null"), ValueOr(BudgetInEvents(slo, slo.counting), "null"),
      IsEstimated(slo.counting), slo.coverage, ValueOr(BudgetInSeconds(slo, slo.counting), "null"),
      slo.budget_remaining, InSeconds(slo.disputed), LatencyJson(PercentilesOfRow(slo)),
      InSeconds(slo.blocked), slo.blocked_is_excused, JsonList(slo.parents, kIndent, ParentJson),
      JsonList(slo.members, kIndent,
               [&](const MemberCost& member) { return MemberJson(member, slo); }),
      JsonList(slo.outages, kIndent, OutageJson), JsonList(slo.alerts, kIndent, AlertJson),
      JsonList(slo.maintenance, kIndent, MaintenanceJson));
}

std::string GroupJson(std::span<const SloReport> section) {
  const Results results = Results::Of(section);
  return fmt::format(R"({{"group": {}, "missed": {}, "met": {}, "no_data": {}}})",
                     JsonTextOrNull(section.front().group), results.missed, results.met,
                     results.no_data);
}

}  // namespace

std::string FormatJson(const Report& report) {
  const std::vector<std::string> missing(report.absences.missing.begin(),
                                         report.absences.missing.end());
  return fmt::format(
      R"({{{}, "quorum": "{}", "complete": {}, "missing": {}, )"
      R"("group_by": {}, "groups": {}, "slos": {}}})"
      "\n",
      SpanMembers(report.span, report.zones_differ ? "slo" : report.span.zone.name()),
      Name(report.quorum), report.absences.complete, JsonList(missing, "  ", Quote),
      JsonTextOrNull(report.group_by),
      report.group_by.empty() ? "[]" : JsonList(report.Sections(), "  ", GroupJson),
      JsonList(report.slos, "  ", SloJson));
}

}  // namespace sloprobe::slo
