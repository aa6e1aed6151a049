#include "slo/report/html/event_tables.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/announcements.h"
#include "slo/figure_text.h"
#include "slo/report/html/phrases.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

constexpr size_t kLongestShownError = 120;
// A reason that comes more often has one line for all its times.
constexpr size_t kMostTimesOfOneReason = 5;

// By FailureReason.
constexpr std::array<std::string_view, kFailureReasonNames.size()> kCauseWords = {
    "Name lookup failed", "No connection",    "TLS or certificate fault",
    "No answer in time",  "Malformed answer", "Bad redirect",
    "Error status",       "Wrong header",     "Wrong content",
    "Too few pods ready", "No leader",        "Too few members up"};

std::string TimesNote(const Report& report) {
  return fmt::format("Times are in {}.",
                     report.zones_differ ? "each SLO's own zone" : report.span.zone.name());
}

Html CauseCell(const Outage& outage) {
  if (!outage.reason) return Html::Text("Not recorded");
  std::string_view error = outage.error().substr(0, kLongestShownError);
  error = error.substr(0, FindInvalidUtf8(error));
  return Html::Of("{}<small>{}{}</small>", kCauseWords[static_cast<size_t>(*outage.reason)], error,
                  error.size() < outage.error().size() ? "…" : "");
}

Html CostCell(const ReportedOutage& reported, const SloReport& slo) {
  if (reported.cost == Amount())
    return Html::Text(reported.excused > Millis(0) ? "None: excused" : "None");
  const double share = ShareOfBudget(ToSeconds(reported.cost.time()), slo);
  Html cell = Html::Of("{}<small>{} of budget</small>", LengthText(reported.cost.time()),
                       FormatBudgetSpent(share));
  if (reported.excused > Millis(0))
    cell += Html::Of("<small>{} excused</small>", LengthText(reported.excused));
  return cell;
}

Html OutageRow(const Report& report, const SloReport& slo, const ReportedOutage& reported) {
  const Outage& outage = reported.outage;
  const std::string until = outage.end ? fmt::format("{} {}", outage.end_seen ? "to" : "seen to",
                                                     MomentIn(report, slo, *outage.end))
                                       : "and not ended";
  std::string length = LengthText(outage.end.value_or(slo.span.now) - outage.start);
  if (!outage.end_seen) length = outage.end ? "at least " + length : length + " so far";
  return Html::Of(
      "<tr><td class=name><bdi>{}</bdi><td class=t>{}<small>{}</small><td class=n>{}<td "
      "class=n>{}<td class=why>{}{}\n",
      slo.target, MomentIn(report, slo, outage.start), until, length, CostCell(reported, slo),
      CauseCell(outage),
      reported.blocked_by.empty()
          ? Html()
          : Html::Of("<small>{}</small>", BlockedByText(reported.blocked_by)));
}

// `times` have one reason.
Html MaintenanceRow(const Report& report, const std::vector<const SharedMaintenance*>& times) {
  std::set<std::string_view> targets;
  std::vector<TimeRange> ranges;
  for (const SharedMaintenance* time : times) {
    for (const SloReport* slo : time->slos) targets.insert(slo->target);
    ranges.push_back(time->range);
  }
  ranges = Unite(std::move(ranges));
  Millis length{};
  for (const TimeRange& range : ranges) length += range.length();
  const SharedMaintenance& first = *times.front();
  const SloReport& slo = *first.slos.front();
  return Html::Of(
      "<tr><td class=why><bdi>{}</bdi>{}<td class=t>{}<small>to {}</small><td "
      "class=n>{}<small>{}</small><td class=name><bdi>{}</bdi>\n",
      first.reason == Announcements::kReason ? "Announced by the service" : first.reason,
      first.declared ? Html::Of("<small>Declared <bdi>{}</bdi></small>",
                                DeclaredText(report, slo, first.declared))
                     : Html(),
      MomentIn(report, slo, ranges.front().from), MomentIn(report, slo, ranges.back().to),
      LengthText(length), ranges.size() > 1 ? "in " + Counted(ranges.size(), "window") : "",
      TargetsText(*targets.begin(), targets.size()));
}

}  // namespace

Html OutagesSection(const Report& report) {
  std::vector<std::pair<const SloReport*, const ReportedOutage*>> listed;
  size_t all = 0;
  for (const SloReport& slo : report.slos) {
    if (slo.indicator != Indicator::kAvailability) continue;
    all += slo.outages.size();
    for (const ReportedOutage* outage : Foremost(slo.outages, &ReportedOutage::cost))
      listed.emplace_back(&slo, outage);
  }
  if (listed.empty())
    return Html::Of("<section id=outages><h2>Outages</h2><p>None was seen.</p></section>\n");
  std::ranges::sort(listed, {}, [](const auto& entry) {
    return std::pair(entry.second->outage.start, entry.first);
  });

  Html rows;
  for (const auto& [slo, outage] : listed) rows += OutageRow(report, *slo, *outage);
  std::string note =
      TimesNote(report) +
      " The cost is what an outage took from the availability budget of this period.";
  if (all > listed.size()) {
    note += fmt::format(" These are each service's {} costliest; the figures above also count {}.",
                        kMostListedForOneSlo, Counted(all - listed.size(), "lesser one"));
  }
  return Html::Of(
      "<section id=outages><h2>Outages</h2><p "
      "class=lead>{}</p><table><thead><tr><th>Service<th>When<th class=n>Lasted"
      "<th class=n>Cost<th>Cause<tbody>\n{}</table></section>\n",
      note, rows);
}

Html MaintenanceSection(const Report& report) {
  const std::vector<SharedMaintenance> all = MaintenanceOf(report);
  if (all.empty())
    return Html::Of(
        "<section id=maintenance><h2>Maintenance</h2><p>There was none.</p></section>\n");
  std::map<std::string_view, std::vector<const SharedMaintenance*>> by_reason;
  for (const SharedMaintenance& time : all) {
    if (!time.declared) by_reason[time.reason].push_back(&time);
  }

  Html rows;
  for (const SharedMaintenance& time : all) {
    const std::vector<const SharedMaintenance*>& alike = by_reason[time.reason];
    // A declared window always has its line, which says who made it.
    if (time.declared || alike.size() <= kMostTimesOfOneReason) {
      rows += MaintenanceRow(report, {&time});
    } else if (&time == alike.front()) {
      rows += MaintenanceRow(report, alike);
    }
  }
  return Html::Of(
      "<section id=maintenance><h2>Maintenance</h2><p class=lead>{} This time is excluded: it "
      "counts neither for nor "
      "against a service.</p><table><thead><tr><th>Reason<th>When<th "
      "class=n>Lasted<th>Services<tbody>\n{}</table></section>\n",
      TimesNote(report), rows);
}

}  // namespace sloprobe::slo
