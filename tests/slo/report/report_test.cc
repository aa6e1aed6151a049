#include "slo/report/report.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/field_error.h"
#include "base/status.h"
#include "slo/report/format.h"
#include "slo/time_zone.h"
#include "tests/slo/report/reporting.h"

namespace sloprobe::slo {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Reporting, ListsTheWorstFirstAndRemovedTargetsOnlyForTheTimeTheyRan) {
  Probe("fine", first_, 720h);
  Probe("scratched", first_, 720h, {first_ + 1h, first_ + 1h + 1min});
  Probe("brief", first_, 10min, {first_, first_ + 30s});
  Probe("broken", first_, 720h, {first_ + 1h, first_ + 3h});
  Probe("long gone", first_ - 48h, 24h);
  rulebook_.targets["new"] = {};
  const Report report = November();
  std::vector<std::string> names;
  names.reserve(report.slos.size());
  for (const SloReport& slo : report.slos) names.push_back(slo.target);
  EXPECT_THAT(names, ::testing::ElementsAre("broken", "brief", "scratched", "fine", "new"));
  EXPECT_THAT(FormatTable(report), HasSubstr("2 missed, 2 met, 1 with no data."));
  EXPECT_THAT(FormatTable(report), HasSubstr("thin coverage: 0%, until 2026-11-01 00:10"));
  EXPECT_THAT(Message(ReportOn(registry_, rulebook_, {SpanChoice(span_), {"brokne"}}).status()),
              HasSubstr("did you mean \"broken\""));
}

TEST_F(Reporting, AnOutageAcrossTheMonthsEndKeepsItsTrueEndAndCostsOnlyItsShare) {
  const WallTime end = span_.range.to;
  Probe("api", first_, 744h, {end - 2min, end + 3min});
  const SloReport slo = November().slos.at(0);
  ASSERT_EQ(slo.outages.size(), 1);
  EXPECT_EQ(slo.outages[0].outage.end, end + 3min);
  EXPECT_EQ(slo.outages[0].cost, 2min);
  // The ticket fires in December.
  EXPECT_THAT(slo.alerts, ::testing::ElementsAre(
                              AlertSpan{Severity::kPage, end - 2min + 50s, end - 2min + 590s}));
}

TEST_F(Reporting, AnOutageThatBeganLongBeforeTheSpanKeepsTheTrueStartOfItsAlerts) {
  const WallTime began = first_ - 2400h;
  Probe("api", began - 240h, 3000h, {began, first_ + 1h});
  const SloReport slo = November().slos.at(0);
  EXPECT_EQ(slo.outages.at(0).outage.start, began);
  EXPECT_EQ(slo.alerts.at(0), (AlertSpan{Severity::kPage, began + 50s, first_ + 65min - 10s}));
}

TEST_F(Reporting, FailuresBeforeAShutdownLastNoLongerThanTheyWereSeen) {
  Probe("api", first_, 65min, {first_ + 1h, first_ + 65min});
  const Report report = November();
  EXPECT_EQ(report.slos.at(0).outages.at(0).outage.end, first_ + 65min);
  EXPECT_THAT(FormatJson(report), HasSubstr(R"("end_seen": false)"));
  EXPECT_THAT(FormatTable(report), HasSubstr("at least 5"));
}

TEST_F(Reporting, AnotherObjectiveGivesOtherAlerts) {
  Probe("api", first_, 720h, {first_ + 100h, first_ + 100h + 40s});
  EXPECT_TRUE(November().slos.at(0).alerts.empty());
  rulebook_.objective = Objective{999'500'000};
  EXPECT_EQ(November().slos.at(0).alerts.size(), 1);
}

TEST_F(Reporting, OneFailureNeverReadsAsPerfect) {
  Probe("api", first_, 720h, {first_ + 1h, first_ + 1h + 10s});
  EXPECT_THAT(FormatTable(November()), HasSubstr(" 99.999% "));
  EXPECT_THAT(FormatTable(November()), Not(HasSubstr("100%")));
  EXPECT_THAT(FormatTable(November()), HasSubstr(" 43m12s "));
}

TEST_F(Reporting, NamesStayText) {
  Probe("=cmd|\"x\",<b>_y_\x1b", first_, 1h);
  const Report report = November();
  EXPECT_THAT(FormatCsv(report), HasSubstr("\n\"'=cmd|\"\"x\"\",<b>_y_\x1b\",availability,"));
  EXPECT_THAT(FormatJson(report), HasSubstr(R"("=cmd|\"x\",<b>_y_\u001b")"));
  EXPECT_THAT(FormatMarkdown(report), HasSubstr(R"(=cmd\|\\"x\\",\<b\>\_y\_\\u001b)"));
  EXPECT_THAT(FormatTable(report), Not(HasSubstr("\x1b")));
}

TEST_F(Reporting, OwnWindowsGiveTheLiveFiguresExactly) {
  const Window month = {.kind = Window::Kind::kMonth, .zone = *ParseTimeZone("Asia/Kolkata")};
  const auto maintenance = std::make_shared<std::vector<MaintenanceWindow>>(
      1, MaintenanceWindow{.when = TimeRange{kNow - 30h, kNow - 30h + 5min}});
  for (const Window& window : {Window{}, Window{.length = 168h}, month}) {
    const std::string name = "t" + std::to_string(rulebook_.targets.size());
    Probe(name, kNow - 900h, 890h, {kNow - 30h, kNow - 30h + 38min});
    const Rules rules = {std::make_shared<Policy>(Policy{.window = window}), 10s, {}, maintenance};
    rulebook_.targets[name] = rules;
    const SharedHistory live = registry_.Open(name);
    registry_.Configure(live, rules, kNow);
    const Figures shown = live->Lock()->Read(kNow).slos.at(0);

    const SloReport slo = Make({*SpanChoice::Parse({.window = true}, kNow), {name}}).slos.at(0);
    EXPECT_EQ(slo.tally.bad, 33min);
    EXPECT_EQ(slo.tally, shown.tally);
    EXPECT_EQ(slo.availability, shown.availability);
    EXPECT_EQ(slo.coverage, shown.coverage);
    EXPECT_EQ(slo.budget_remaining, shown.budget_remaining);
    EXPECT_EQ(slo.span.zone, window.zone);
  }
  const std::string table = FormatTable(Make({*SpanChoice::Parse({.window = true}, kNow)}));
  EXPECT_THAT(table, ::testing::ContainsRegex(R"(month \(Asia/Kolkata\) +MISSED .* 44m38s +26%)"));
  EXPECT_THAT(table, HasSubstr("2026-12-09 11:30:00 IST"));
}

TEST_F(Reporting, FiltersAndGroupsByLabel) {
  rulebook_.targets = {{"a", {.labels = {{"team", "shop"}, {"tier", "1"}}}},
                       {"b", {.labels = {{"team", "ads"}}}},
                       {"c", {}},
                       {"d", {.labels = {{"team", "shop"}}}}};
  Probe("a", first_, 720h);
  Probe("d", first_, 720h, {first_, first_ + 2h});
  ReportRequest request = ForNovember();
  request.group_by = "team";
  const Report report = Make(request);
  std::string order;
  for (const SloReport& slo : report.slos) order += slo.target;
  EXPECT_EQ(order, "bdac");
  EXPECT_THAT(FormatTable(report), HasSubstr("\nteam: shop\n1 missed, 1 met.\nTARGET"));
  EXPECT_THAT(FormatMarkdown(report),
              HasSubstr("\n## No team\n\n0 missed, 0 met, 1 with no data.\n\n| "));
  EXPECT_THAT(FormatJson(report),
              HasSubstr(R"({"group": "shop", "missed": 1, "met": 1, "no_data": 0})"));
  EXPECT_THAT(FormatCsv(report), HasSubstr(",UTC,,\"team=shop,tier=1\",shop,0,,0,,,,false\n"));

  ASSERT_TRUE(request.labels.Add("team=shop").ok() && request.labels.Add("tier=").ok());
  ASSERT_EQ(Make(request).slos.size(), 1);
  EXPECT_EQ(Make(request).slos[0].target, "d");
  EXPECT_EQ(FileNameOf(Make(request), *FindReportFormat("markdown")),
            "slo-report-team-shop-tier-2026-11.md");

  request.group_by = "taem";
  const absl::Status misspelt = ReportOn(registry_, rulebook_, request).status();
  EXPECT_EQ(FieldOf(misspelt), "group_by");
  EXPECT_THAT(Message(misspelt), HasSubstr("did you mean \"team\""));
}

TEST_F(Reporting, AWindowUnderWayIsListedOnceAndExcludedTimeIsNotCalledUnchecked) {
  rulebook_.defaults.maintenance = std::make_shared<std::vector<MaintenanceWindow>>(
      1, MaintenanceWindow{.reason = "move", .when = TimeRange{first_ - 1h, first_ + 2h}});
  Probe("a", first_ + 1s, 1h);
  Probe("b", first_ + 7s, 1h);
  const Report report = November();
  EXPECT_THAT(FormatTable(report),
              HasSubstr("2026-11-01 00:00:01      1h  move    a and 1 more\n"));
  EXPECT_THAT(FormatHtml(report),
              HasSubstr("headline>All of the time that was checked is excluded."));
}

TEST_F(Reporting, NamesItsPeriodAndEachWindowsZoneWhereZonesDiffer) {
  const Window month = {.kind = Window::Kind::kMonth, .zone = *ParseTimeZone("Pacific/Auckland")};
  rulebook_.targets = {{"nz", {std::make_shared<Policy>(Policy{.window = month})}}, {"utc", {}}};
  const auto table = [&](const SpanRequest& span) {
    return FormatTable(Make({*SpanChoice::Parse(span, kNow)}));
  };
  EXPECT_THAT(table({.month = "last", .timezone = "slo"}),
              HasSubstr("report: November 2026, in each"));
  EXPECT_THAT(table({.from = "2026-11-03", .to = "2026-11-05", .timezone = "slo"}),
              HasSubstr("report: 2026-11-03 00:00 to 2026-11-05 00:00, in each"));
  EXPECT_THAT(
      FormatCsv(Make({*SpanChoice::Parse({.timezone = "Europe/Berlin", .window = true}, kNow)})),
      HasSubstr(",month,Pacific/Auckland,"));
}

TEST_F(Reporting, AFileNameKeepsLettersAndNothingThatWouldDisguiseIt) {
  Report report = November();
  // The third is the mark that shows what follows backwards.
  report.scope = {"../Über", "東京\u0085", std::string{'\xE2', '\x80', '\xAE'} + "exe"};
  EXPECT_EQ(FileNameOf(report, *FindReportFormat("csv")), "slo-report-Über-東京-exe-2026-11.csv");
}

TEST_F(Reporting, ChartsStaySmallOverAnySpan) {
  Probe("api", first_, 720h, {first_ + 1h, first_ + 3h});
  ReportRequest request = {*SpanChoice::Parse({.from = "1970-01-01"}, kNow)};
  request.charts = true;
  const Report report = Make(request);
  const SloCharts& charts = report.slos.at(0).charts;
  EXPECT_LE(charts.days.size(), 93);
  EXPECT_EQ(charts.days.back().range.to, kNow);
  EXPECT_EQ(charts.burn_down.back().remaining, report.slos[0].budget_remaining);
  EXPECT_THAT(FormatHtml(report), HasSubstr("missed in 1 of "));
}

}  // namespace
}  // namespace sloprobe::slo
