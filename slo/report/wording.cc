#include "slo/report/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "slo/calendar.h"
#include "slo/figure_text.h"

namespace sloprobe::slo {

std::string LocalTime(WallTime time, absl::TimeZone zone, const char* format) {
  return absl::FormatTime(format, ToAbsl(time), zone);
}

std::string LocalMinute(WallTime time, absl::TimeZone zone) {
  return LocalTime(time, zone, "%Y-%m-%d %H:%M");
}

std::string MomentIn(const Report& report, const SloReport& slo, WallTime time) {
  return LocalTime(time, slo.span.zone,
                   report.zones_differ ? "%Y-%m-%d %H:%M:%S %Z" : "%Y-%m-%d %H:%M:%S");
}

std::optional<absl::CivilMonth> MonthOf(const Span& span) {
  const absl::CivilMonth month(LocalDay(span.range.from, span.zone));
  const TimeRange asked = {span.range.from, span.period_end};
  if (span.window || MonthRange(month, span.zone) != asked) return std::nullopt;
  return month;
}

std::string SpanName(const Span& span) {
  if (span.window) return WindowAndZone(*span.window);
  if (MonthOf(span)) {
    return fmt::format("{}{} ({})", LocalTime(span.range.from, span.zone, "%B %Y"),
                       span.partial() ? " so far" : "", span.zone.name());
  }
  return fmt::format("{} to {} {}", LocalMinute(span.range.from, span.zone),
                     LocalMinute(span.range.to, span.zone), span.zone.name());
}

std::string SpanInOwnZones(const Report& report) {
  const auto dates = [](const SloReport& slo) {
    const Span& span = slo.span;
    if (MonthOf(span)) return LocalTime(span.range.from, span.zone, "%B %Y");
    const bool ends_now = span.range.to >= span.now;
    return fmt::format("{} to {}", LocalMinute(span.range.from, span.zone),
                       ends_now ? "now" : LocalMinute(span.range.to, span.zone));
  };
  const std::string first = dates(report.slos.front());
  if (std::ranges::all_of(report.slos, [&](const SloReport& slo) { return dates(slo) == first; })) {
    return first + ", in each SLO's own zone";
  }
  return fmt::format("{} to {} UTC, shown in each SLO's own zone",
                     LocalMinute(report.span.range.from, report.span.zone),
                     LocalMinute(report.span.range.to, report.span.zone));
}

std::string PartialNote(const Report& report) {
  const Span& span = report.span;
  if (!span.partial()) return "";
  if (span.window) {
    return "A calendar window has not ended: its result is of the time so far, and its budget of "
           "the whole period.";
  }
  return fmt::format("Partial period: it runs until {}{}, and budgets are for the time so far.",
                     LocalMinute(span.period_end, span.zone),
                     report.zones_differ ? " UTC at the latest" : "");
}

std::string MissingNote(const Absences& absences) {
  if (absences.missing.empty()) return "";
  return fmt::format("Incomplete: {} could not be reached, so {}.",
                     fmt::join(absences.missing, ", "),
                     absences.complete ? "this rests on the other processes"
                                       : "targets or parts of their history are left out");
}

std::string DisputeNote(const Report& report) {
  const auto is_disputed = [](const SloReport& slo) { return slo.disputed > Millis(0); };
  if (std::ranges::none_of(report.slos, is_disputed)) return "";
  constexpr std::array<std::string_view, 3> kWho = {"any", "more than half", "all"};  // By Quorum.
  return fmt::format(
      "Replicas disagree on the disputed time. It counts as bad where {} of them saw it so.",
      kWho[static_cast<size_t>(report.quorum)]);
}

std::string DeclaredText(const Report& report, const SloReport& slo, const SharedWindow& declared) {
  if (!declared) return "";
  return fmt::format("by {} on {}", declared->created.by,
                     MomentIn(report, slo, declared->created.time));
}

std::string ResultsText(const Results& results) {
  std::string text = fmt::format("{} missed, {} met", results.missed, results.met);
  if (results.no_data > 0) text += fmt::format(", {} with no data", results.no_data);
  return text;
}

std::string ResultWord(std::optional<bool> met) {
  if (!met) return "no data";
  return *met ? "met" : "MISSED";
}

std::string SectionTitle(const Report& report, const SloReport& member) {
  if (member.group.empty()) return fmt::format("No {}", report.group_by);
  return fmt::format("{}: {}", report.group_by, member.group);
}

std::string CoverageNote(const SloReport& slo) {
  std::string note = IsEstimated(slo.counting) ? "estimated" : "";
  if (slo.probed.empty() || slo.coverage >= kThinCoverage) return note;
  const Span& span = slo.span;
  note +=
      fmt::format("{}thin coverage: {}", note.empty() ? "" : "; ", FormatCoverage(slo.coverage));
  const Millis slack = span.range.length() / 100;
  if (slo.probed.from > span.range.from + slack) {
    note += fmt::format(", from {}", LocalMinute(slo.probed.from, span.zone));
  }
  if (slo.probed.to < span.range.to - slack) {
    note += fmt::format(", until {}", LocalMinute(slo.probed.to, span.zone));
  }
  return note;
}

Millis BudgetOf(const SloReport& slo) { return Millis(std::llround(slo.budget_seconds * 1000)); }

std::string AmountText(Amount amount, const SloReport& slo) {
  if (slo.counting == Counting::kTime) return FormatRoughly(amount.time());
  const std::optional<double> events = EventsOf(amount, slo.counting);
  return events ? FormatEvents(*events) : "-";
}

std::string BudgetText(const SloReport& slo) {
  if (slo.counting == Counting::kTime) return FormatRoughly(BudgetOf(slo));
  const std::optional<double> events = BudgetInEvents(slo, slo.counting);
  return events ? FormatEvents(*events) : "-";
}

double ShareOfBudget(double seconds, const SloReport& slo) {
  return slo.budget_seconds > 0 ? seconds / slo.budget_seconds : 0;
}

std::string BlockedByText(std::span<const ParentCost> parents) {
  std::string text;
  for (const auto& [name, cost] : parents)
    text +=
        fmt::format("{} {} for {}", text.empty() ? "blocked by" : ",", name, FormatRoughly(cost));
  return text;
}

std::span<const MemberCost> ListedMembers(const SloReport& slo) {
  const auto failed = std::ranges::count_if(
      slo.members, [](const MemberCost& member) { return member.bad > Millis(0); });
  return std::span(slo.members).first(std::min<size_t>(failed, kMostListedForOneSlo));
}

size_t CountAlerts(const SloReport& slo, Severity severity) {
  return std::ranges::count(slo.alerts, severity, &AlertSpan::severity);
}

std::vector<SharedMaintenance> MaintenanceOf(const Report& report) {
  std::map<std::tuple<WallTime, WallTime, std::string_view, std::string>, SharedMaintenance> times;
  for (const SloReport& slo : report.slos) {
    if (slo.indicator == Indicator::kLatency) continue;
    for (const auto& [reason, range, declared] : slo.maintenance) {
      // An edge that was cut to a target's first or last probe differs a little for each.
      SharedMaintenance& time = times[{range.from == slo.probed.from ? kAllTime.from : range.from,
                                       range.to == slo.probed.to ? kAllTime.to : range.to, reason,
                                       declared ? declared->id : ""}];
      time.reason = reason;
      time.declared = declared;
      time.range = time.range.Joined(range);
      if (time.slos.empty() || time.slos.back() != &slo) time.slos.push_back(&slo);
    }
  }
  std::vector<SharedMaintenance> shared;
  for (auto& [edges, time] : times) {
    std::ranges::sort(time.slos, {}, &SloReport::target);
    shared.push_back(std::move(time));
  }
  std::ranges::sort(shared, {}, [](const SharedMaintenance& time) {
    return std::tie(time.range.from, time.range.to, time.reason);
  });
  return shared;
}

std::string TargetsText(std::string_view first, size_t count) {
  return count > 1 ? fmt::format("{} and {} more", first, count - 1) : std::string(first);
}

}  // namespace sloprobe::slo
