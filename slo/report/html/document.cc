// The report as one HTML file, for readers who know nothing of sloprobe.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slo/figure_text.h"
#include "slo/report/format.h"
#include "slo/report/html/charts.h"
#include "slo/report/html/event_tables.h"
#include "slo/report/html/markup.h"
#include "slo/report/html/phrases.h"
#include "slo/report/html/relation_tables.h"
#include "slo/report/html/slo_views.h"
#include "slo/report/wording.h"

namespace sloprobe::embedded {
extern const std::string_view report_style;
}  // namespace sloprobe::embedded

namespace sloprobe::slo {
namespace {

constexpr const char* kDocumentHead = R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel=icon href="data:,">
<title>Service level report: {}</title>
)";

constexpr const char* kHowToRead = R"(<section class=terms><h2>How to read this</h2><dl>
<dt>SLO<dd>A service level objective: the share of time in which a service must answer its checks correctly (availability), or correctly and in time (latency).
<dt>Achieved<dd>The share that it did, of the time that was checked and not excluded. It is rounded down.
<dt>Requests<dd>An SLO on real traffic: its shares and its budget are of requests, not of time, and it lists no outages. An estimated one rests on rates or ratios, not on exact counts.
<dt>Error budget<dd>The bad time that the objective allows in the period. Below 0%, more was spent than allowed.
<dt>Coverage<dd>The share of the period that was checked. The rest is unknown and spends no budget, so with thin coverage an SLO can be missed and have budget left.
<dt>Outage<dd>Several failed checks in a row. A lone failure spends budget too, but is not listed.
<dt>Paging alert<dd>A time when the budget burned fast enough to call someone, under today's rules. Several at once may have been one call.
<dt>Median, p95, p99<dd>Half, 95% and 99% of the successful checks were at least this quick, to within 5%.
</dl></section>
)";

std::string PeriodName(const Report& report) {
  const Span& span = report.span;
  if (span.window) {
    const std::string as_of =
        fmt::format("as of {} {}", LocalMinute(span.now, span.zone), span.zone.name());
    if (report.spans_differ) return "Each SLO's own window, " + as_of;
    return fmt::format("For {}{}, {}", span.window->kind == Window::Kind::kRolling ? "the " : "",
                       SpanText(span), as_of);
  }
  return report.zones_differ ? SpanInOwnZones(report) : SpanName(span);
}

std::string Headline(const Report& report) {
  const auto [missed, met, no_data] = Results::Of(report.slos);
  if (missed + met == 0) return std::string(WhyNoResult(report.slos));
  std::string_view with_data = no_data > 0 ? " with data" : "";
  if (!report.absences.complete) with_data = " within reach";
  if (missed > 0) {
    return fmt::format("{} of {}{} {} missed.", missed, Counted(missed + met, "SLO"), with_data,
                       missed == 1 ? "was" : "were");
  }
  return met == 1 ? fmt::format("The SLO{} was met.", with_data)
                  : fmt::format("All {} SLOs{} were met.", met, with_data);
}

Html SummaryTiles(const Report& report) {
  size_t outages = 0;
  std::set<std::string_view> services;
  for (const SloReport& slo : report.slos) {
    if (services.insert(slo.target).second) outages += slo.outages.size();
  }
  const Results results = Results::Of(report.slos);
  const auto tile = [](const char* name, size_t count) {
    return Html::Of("<div><dt>{}<dd><b>{}</b></div>", name, count);
  };
  return Html::Of("<dl class=tiles>{}{}{}{}{}</dl>\n", tile("Services", services.size()),
                  tile("SLOs missed", results.missed), tile("SLOs met", results.met),
                  tile("No data", results.no_data), tile("Outages", outages));
}

Html Caveats(const Report& report) {
  Html caveats;
  for (const std::string& note : {PartialNote(report), DisputeNote(report)}) {
    if (!note.empty()) caveats += Html::Of("<p class=caveat>{}</p>", note);
  }
  const auto thin = static_cast<size_t>(std::ranges::count_if(
      report.slos, [](const SloReport& slo) { return slo.met && slo.coverage < kThinCoverage; }));
  if (thin > 0) {
    caveats += Html::Of(
        "<p class=caveat>{} checked for less than {} of the time, and the results speak only for "
        "that part.</p>",
        Counted(thin, "SLO") + (thin == 1 ? " was" : " were"), FormatCoverage(kThinCoverage));
  }
  return caveats;
}

Html GroupsTable(const Report& report) {
  Html rows;
  size_t index = 0;
  for (const std::span<const SloReport> section : report.Sections()) {
    const Results results = Results::Of(section);
    rows += Html::Of(
        "<tr><td class=name><a href=#section{}><bdi>{}</bdi></a><td class=n>{}<td class=n>{}<td "
        "class=n>{}\n",
        index++, SectionTitle(report, section.front()),
        Html::Of(results.missed > 0 ? "<b>{}</b>" : "{}", results.missed), results.met,
        results.no_data);
  }
  return Html::Of(
      "<table class=groups><thead><tr><th>Section<th class=n>Missed<th class=n>Met<th class=n>No "
      "data<tbody>\n{}</table>\n",
      rows);
}

// With groups it lists only the SLOs that were missed, since each section lists all of its own.
Html SummarySection(const Report& report) {
  Html body;
  if (const std::string note = MissingNote(report.absences); !note.empty()) {
    body += Html::Of("<p class=caveat><b>{}</b></p>\n", note);
  }
  body += Html::Of("<p class=headline>{}</p>\n", Headline(report));
  if (!report.slos.empty()) {
    body += SummaryTiles(report);
    body += Caveats(report);
    std::vector<const SloReport*> listed;
    for (const SloReport& slo : report.slos) {
      if (report.group_by.empty() || slo.met == false) listed.push_back(&slo);
    }
    if (!report.group_by.empty()) body += GroupsTable(report);
    if (!report.group_by.empty() && !listed.empty()) body += Html::Of("<h3 class=lead>Missed</h3>");
    if (!listed.empty()) body += ResultsTable(report, listed);
  }
  return Html::Of("<section id=summary><h2>Summary</h2>{}</section>\n", body);
}

Html DetailSection(const Report& report, std::span<const SloReport> slos, size_t index) {
  Html body;
  if (!report.group_by.empty()) {
    std::vector<const SloReport*> listed;
    for (const SloReport& slo : slos) listed.push_back(&slo);
    body += Html::Of("<p class=lead>{}.</p>{}", ResultsText(Results::Of(slos)),
                     ResultsTable(report, listed));
  }
  body += DaysLegend();
  for (const SloReport& slo : slos) body += SloCard(report, slo);
  return Html::Of("<section id=section{}><h2><bdi>{}</bdi></h2>{}</section>\n", index,
                  report.group_by.empty() ? "Each SLO" : SectionTitle(report, slos.front()), body);
}

Html ReportHeader(const Report& report) {
  const Span& span = report.span;
  const Html scope = report.scope.empty() ? Html()
                                          : Html::Of("Only <bdi>{}</bdi> · ",
                                                     fmt::to_string(fmt::join(report.scope, ", ")));
  return Html::Of(
      "<header><h1>Service level report</h1><p class=period>{}</p><p class=facts>{}Made by "
      "sloprobe on {} {}</p></header>\n",
      PeriodName(report), scope, LocalMinute(span.now, span.zone), span.zone.name());
}

}  // namespace

std::string FormatHtml(const Report& report) {
  Html body = ReportHeader(report);
  body += SummarySection(report);
  size_t index = 0;
  for (const std::span<const SloReport> section : report.Sections())
    body += DetailSection(report, section, index++);
  if (!report.slos.empty()) {
    body += OutagesSection(report);
    body += MembersSection(report);
    body += DependenciesSection(report);
    body += MaintenanceSection(report);
    body += Html::Of(kHowToRead);
  }
  return fmt::format("{}<style>\n{}</style>\n<main>\n{}</main>\n</html>\n",
                     Html::Of(kDocumentHead, PeriodName(report)).str(), embedded::report_style,
                     body.str());
}

}  // namespace sloprobe::slo
