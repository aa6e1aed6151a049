#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "slo/figure_text.h"
#include "slo/report/format.h"
#include "slo/report/program_text.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

// A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe stops that.
std::string CsvText(std::string_view text) {
  std::string cell = EscapeC1Controls(ToValidUtf8(text));
  if (Trim(cell).find_first_of("=+-@") == 0 || cell.find_first_of("\t\r") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string LatencyCells(const std::optional<Percentiles>& latency) {
  if (!latency) return ",,";
  return fmt::format("{},{},{}", ToSeconds(latency->p50), ToSeconds(latency->p95),
                     ToSeconds(latency->p99));
}

std::string LabelsCell(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  return CsvText(text);
}

std::string MembersCell(const SloReport& slo) {
  std::string text;
  for (const MemberCost& member : ListedMembers(slo))
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", member.name, member.spent_seconds);
  return CsvText(text);
}

std::string CsvRow(const SloReport& slo, const std::string& missing) {
  const Span& span = slo.span;
  std::string row =
      fmt::format("{},{},{},{},{},", CsvText(slo.target), Name(slo.indicator),
                  FormatTime(span.range.from), FormatTime(span.range.to), span.partial());
  row += fmt::format("{},{},{},", slo.objective.ratio(), ValueOr(slo.availability, ""),
                     ValueOr(slo.met, ""));
  row += fmt::format("{},{},{},{},", SecondsOr(slo.tally.good, slo, ""),
                     SecondsOr(slo.tally.bad, slo, ""), InSeconds(slo.tally.excluded),
                     InSeconds(slo.tally.unknown));
  row += fmt::format("{},{},{},", slo.coverage, ValueOr(BudgetInSeconds(slo, slo.counting), ""),
                     slo.budget_remaining);
  row += fmt::format("{},{},{},{},", slo.outages.size(), CountAlerts(slo, Severity::kPage),
                     CountAlerts(slo, Severity::kTicket), LatencyCells(PercentilesOfRow(slo)));
  row += fmt::format("{},{},{},{},{},{},{},{},{},", span.window ? WindowName(*span.window) : "",
                     ZoneOfRow(slo), ValueOr(ThresholdSeconds(slo), ""), LabelsCell(slo.labels),
                     CsvText(slo.group), InSeconds(slo.disputed), missing, InSeconds(slo.blocked),
                     MembersCell(slo));
  return row + fmt::format("{},{},{}\n", EventsOr(slo.tally.good, slo, ""),
                           EventsOr(slo.tally.bad, slo, ""), IsEstimated(slo.counting));
}

}  // namespace

std::string FormatCsv(const Report& report) {
  std::string csv =
      "target,slo,from,to,partial,objective,availability,met,good_seconds,bad_seconds,"
      "excluded_seconds,unknown_seconds,coverage,budget_seconds,budget_remaining,outages,pages,"
      "tickets,latency_p50_seconds,latency_p95_seconds,latency_p99_seconds,"
      "window,timezone,threshold_seconds,labels,group,disputed_seconds,missing,"
      "dependency_seconds,member_spent_seconds,good_events,bad_events,estimated\n";
  const std::string missing = CsvText(fmt::to_string(fmt::join(report.absences.missing, ",")));
  for (const SloReport& slo : report.slos) csv += CsvRow(slo, missing);
  return csv;
}

}  // namespace sloprobe::slo
