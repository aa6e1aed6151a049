#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/status/api_json.h"
#include "exporter/status/badge.h"
#include "exporter/status/condition.h"
#include "exporter/status/detail_json.h"
#include "slo/timeline.h"
#include "tests/exporter/status/probed_targets.h"

namespace sloprobe::exporter {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

slo::History HistoryOf(const std::string& past, const slo::Policy& policy = {}) {
  return ProbedTargets()
      .Add({.name = "t", .policy = std::make_shared<slo::Policy>(policy)}, past)
      .history->Copy();
}

TEST(ConditionTest, AnOldSuccessIsUnknownButAnOldOutageIsStillDown) {
  EXPECT_EQ(StateOf(HistoryOf("+  ").TakeGlance(ProbedTargets::kNow)), TargetState::kUp);
  EXPECT_EQ(StateOf(HistoryOf("+   ").TakeGlance(ProbedTargets::kNow)), TargetState::kUnknown);
  EXPECT_EQ(StateOf(HistoryOf("---??????").TakeGlance(ProbedTargets::kNow)), TargetState::kDown);
  EXPECT_EQ(StateOf(HistoryOf("").TakeGlance(ProbedTargets::kNow)), TargetState::kUnknown);
}

TEST(DailyHistoryTest, DaysEndAtThePolicysMidnight) {
  slo::Policy policy;
  policy.window.zone = absl::FixedTimeZone(11 * 3600);  // There it is 23:00.
  const std::string since_midnight(size_t{23} * 60, '+');
  const std::vector<slo::DayTally> days =
      DailyHistory(HistoryOf("+--" + since_midnight, policy), slo::Indicator::kAvailability,
                   slo::LastDays(3, policy.window.zone, ProbedTargets::kNow), policy.window.zone);

  ASSERT_EQ(days.size(), 3);
  EXPECT_EQ(days[0].tally, (slo::Tally{.unknown = hours(24)}));
  EXPECT_EQ(days[1].tally,
            (slo::Tally{.good = minutes(1), .bad = minutes(2), .unknown = hours(24) - minutes(3)}));
  EXPECT_EQ(days[2].day, absl::CivilDay(2026, 11, 10));
  EXPECT_EQ(days[2].tally.good, hours(23));
}

TEST(BurnDownTest, RunsFromAWholeBudgetToWhatIsLeft) {
  slo::Policy policy;
  for (const auto kind : {slo::Window::Kind::kRolling, slo::Window::Kind::kMonth}) {
    policy.window.kind = kind;
    const slo::History history = HistoryOf("+----+", policy);
    const std::vector<slo::BudgetPoint> points =
        BurnDown(history, slo::Indicator::kAvailability,
                 slo::Period::Of(policy.window, ProbedTargets::kNow), 180);
    EXPECT_EQ(points.front().remaining, 1);
    EXPECT_FALSE(points[179].known);
    EXPECT_TRUE(points[180].known);
    EXPECT_EQ(points.back().time, ProbedTargets::kNow);
    EXPECT_DOUBLE_EQ(points.back().remaining, 1 - 240.0 / 2592);
  }
}

TEST(BadgeTest, SaysItsFigureInWords) {
  const auto title = [](const std::string& past, std::string_view show) {
    const std::string svg = *DrawBadge(HistoryOf(past), show, ProbedTargets::kNow);
    const size_t start = svg.find("<title>") + 7;
    return svg.substr(start, svg.find("</title>") - start);
  };
  EXPECT_EQ(title("++", "availability"), "availability 30d: 100%, 0% coverage");
  EXPECT_EQ(title("++-", "availability"), "availability 30d: 66.666%, missed, 0% coverage");
  EXPECT_EQ(title("-" + std::string(999, '+'), "availability"),
            "availability 30d: 99.9%, 2.3% coverage");
  EXPECT_EQ(title("", "availability"), "availability 30d: no data");
  EXPECT_EQ(title("+-", "budget"), "error budget 30d: 97.6% left, 0% coverage");
  EXPECT_EQ(title("", "budget"), "error budget 30d: no data");
  EXPECT_EQ(title("---", "state"), "state: down");
  EXPECT_FALSE(DrawBadge(HistoryOf("+"), "latency", ProbedTargets::kNow).ok());
  EXPECT_FALSE(DrawBadge(HistoryOf("+"), "<b>", ProbedTargets::kNow).ok());
}

TEST(BadgeTest, IsGreenOnlyWhenEnoughIsKnown) {
  const auto badge = [](size_t minutes_known) {
    const slo::Policy hour = {.window = {.length = hours(1)}};
    return *DrawBadge(HistoryOf(std::string(minutes_known, '+'), hour), "availability",
                      ProbedTargets::kNow);
  };
  constexpr const char* kGreen = "#1a7f4b";
  EXPECT_THAT(badge(2), ::testing::Not(::testing::HasSubstr(kGreen)));
  EXPECT_THAT(badge(60),
              ::testing::AllOf(::testing::HasSubstr(kGreen), ::testing::HasSubstr("1h: 100%<")));
}

const slo::Policy kWithLatency = {.latency = {{std::chrono::milliseconds(250), {990'000'000}}}};

TEST(GlanceTest, TheCauseIsThatOfTheMostUrgentTrouble) {
  const auto cause = [](const std::string& past) {
    return HistoryOf(past, kWithLatency).Read(ProbedTargets::kNow).cause;
  };
  const std::string outage(10, '-');
  EXPECT_EQ(cause("++-"), "");
  EXPECT_EQ(cause("+---"), "status");
  EXPECT_EQ(cause(outage + "+"), "status");
  EXPECT_EQ(cause(std::string(12, 's')), "slow");
  // The outage's ticket still fires, but the page is for slowness.
  EXPECT_EQ(cause(outage + std::string(70, '+') + std::string(12, 's')), "slow");
}

TEST(GlanceTest, AfterARestartAnOldOutageExplainsNoLaterFailure) {
  const auto cause = [](const std::string& past) {
    slo::History before = HistoryOf(past);
    before.MarkAllUnsaved();
    slo::HistoryRecord stored;
    stored.Apply(before.TakeChange());
    return slo::History("t", stored).Read(ProbedTargets::kNow).cause;
  };
  EXPECT_EQ(cause("-----+"), "status");
  EXPECT_EQ(cause("-----+-+-+"), "");
}

TEST(SlowTimeTest, AFailureWithNoDurationHidesNoSlowProbe) {
  slo::History history("t");
  history.JudgeBy({.policy = std::make_shared<slo::Policy>(kWithLatency)});
  const WallTime start = ProbedTargets::kNow - hours(1);
  history.Fill(std::vector<slo::PastProbe>{
      {start, minutes(1), false}, {start + minutes(1), minutes(1), true, std::chrono::seconds(1)}});
  const auto day = [&](slo::Indicator indicator) {
    return DailyHistory(history, indicator, {start, ProbedTargets::kNow}, absl::UTCTimeZone())
        .at(0);
  };
  EXPECT_EQ(SlowTime(history, day(slo::Indicator::kAvailability), day(slo::Indicator::kLatency)),
            minutes(1));
}

Json DetailOf(ProbedTargets& probed, const std::string& past, const slo::Policy& policy = {}) {
  const slo::ListedHistory& listed =
      probed.Add({.name = "t", .policy = std::make_shared<slo::Policy>(policy)}, past);
  const StatusSources sources = {probed.registry, [](std::string_view) { return nullptr; }};
  return DetailJson(sources, listed, ProbedTargets::kNow).value();
}

TEST(TargetDetailTest, SaysSinceWhenItPagesAndWhatThatHasCost) {
  ProbedTargets probed;
  const Json slo = DetailOf(probed, "++++-----+")["slos"][0];
  EXPECT_EQ(slo["alert_since"], FormatTime(ProbedTargets::kNow - minutes(4)));
  EXPECT_EQ(slo["alert_cost"], (Json{{"since", FormatTime(ProbedTargets::kNow - minutes(6))},
                                     {"bad_seconds", 300},
                                     {"bad_events", nullptr}}));
}

TEST(TargetDetailTest, CountsAStreakThatHasNotChangedTheState) {
  ProbedTargets probed;
  EXPECT_EQ(DetailOf(probed, "-")["streak"],
            (Json{{"result", "failure"}, {"count", 1}, {"threshold", 3}}));
}

TEST(TargetDetailTest, TellsSlownessFromFailureAndExcusedTime) {
  ProbedTargets probed;
  probed.maintenance = {
      {.when = slo::TimeRange{ProbedTargets::kNow - minutes(5), ProbedTargets::kNow - minutes(2)}}};
  const Json detail = DetailOf(probed, "ss+s-++++++++s+++++++s---+", kWithLatency);
  EXPECT_EQ(detail["days"].back()["slow_seconds"], 240);
  EXPECT_EQ(detail["days"].back()["latency_met"], false);
  EXPECT_EQ(detail["slow_spells"],
            Json::array({{{"start", FormatTime(ProbedTargets::kNow - minutes(26))},
                          {"end", FormatTime(ProbedTargets::kNow - minutes(22))},
                          {"slow_seconds", 180}}}));
  EXPECT_EQ(detail["outages"][0]["bad_seconds"], 60);
  EXPECT_EQ(detail["outages"][0]["excused_seconds"], 120);
}

TEST(TargetDetailTest, HoldsNoSecretAndOnlyValidText) {
  ProbedTargets probed;
  const slo::ListedHistory& listed =
      probed.Add({.name = "t", .url = Secret("https://ann:hunter2@a.test/?key=s3cret")}, "---");
  const StatusSources sources = {probed.registry, [](std::string_view) { return nullptr; }};
  const std::string json = Serialise(DetailJson(sources, listed, ProbedTargets::kNow).value());
  EXPECT_THAT(json, ::testing::HasSubstr(R"("url":"https://a.test/?key=")"));
  EXPECT_THAT(json, ::testing::HasSubstr("status 503 \uFFFD"));
  EXPECT_THAT(json, ::testing::Not(::testing::ContainsRegex("hunter2|s3cret")));
}

}  // namespace
}  // namespace sloprobe::exporter
