#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "monitor/requests/request_tracker.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;

// A tracker, and a Prometheus that has a hundred requests in each minute of `retained`.
class RequestTrackerTest : public testing::Test {
 protected:
  void Start(const std::string& metric = "requests", std::vector<std::string> by = {}) {
    const std::vector<config::CounterTerm> terms = {{{metric}}};
    const auto slo = std::make_shared<const config::RequestSlo>(
        config::RequestSlo{"cart",
                           config::CountedEvents{terms, terms},
                           std::move(by),
                           2,
                           {std::make_shared<const slo::Policy>(policy)}});
    if (tracker) tracker->Remove();
    tracker.emplace(registry, shard);
    tracker->Configure(slo, replica_labels,
                       std::make_shared<const std::vector<slo::MaintenanceWindow>>(maintenance),
                       now);
    reads.clear();
  }

  absl::StatusOr<RequestCounts> Answer(slo::TimeRange range) const {
    if (!failure.ok()) return failure;
    if (range.length() > longest_answered || !range.Within(over_limit).empty())
      return absl::ResourceExhaustedError("too many samples");
    RequestCounts counts;
    range = range.Within(retained);
    for (WallTime minute = range.from; minute < range.to; minute += 1min) {
      if (unscraped.Contains(minute)) continue;
      for (const std::string& name : names)
        counts.values[name].minutes.push_back(
            {minute, 100'000, failing.Contains(minute) ? 100'000 : 0});
    }
    return counts;
  }

  // False if nothing is due.
  bool ReadOnce() {
    const ReadPlan& plan = tracker->plan();
    const std::optional<PlannedRead> read =
        plan.LiveDue(now) <= now ? plan.Live(now) : plan.Past(now);
    if (!read) return false;
    reads.push_back(*read);
    tracker->Take(*read, tracker->digest(), Answer(read->range), now);
    return true;
  }

  void RunFor(Millis length) {
    for (const WallTime end = now + length; now <= end; now += 10s) {
      while (ReadOnce()) continue;
    }
  }

  slo::SloStatus Status(const std::string& name = "cart") const {
    return registry.directory().Find(name).value().history->Lock()->Read(now);
  }
  slo::Figures Figures() const { return Status().slos.front(); }
  bool Pages() const { return Figures().alert[0]; }

  const WallTime start = std::chrono::floor<std::chrono::hours>(SimulatedClock::kStart);
  WallTime now = start + 30s;
  slo::Policy policy = {.window = {.length = 96h}};
  std::vector<slo::MaintenanceWindow> maintenance;
  std::vector<std::string> names = {"cart"};
  std::vector<std::string> replica_labels;
  slo::TimeRange unscraped;
  slo::TimeRange over_limit;
  slo::TimeRange retained = slo::kAllTime;
  slo::TimeRange failing;
  Millis longest_answered = 1000h;
  absl::Status failure;
  std::vector<PlannedRead> reads;
  Shard shard;
  slo::SeriesRegistry registry;
  std::optional<RequestTracker> tracker;
};

TEST_F(RequestTrackerTest, FillsItsWindowNewestFirstAndThenReadsOnceAMinute) {
  Start();
  EXPECT_EQ(Status().reading->filled, 0);
  RunFor(0s);
  EXPECT_TRUE(std::ranges::is_sorted(reads, std::greater(),
                                     [](const PlannedRead& read) { return read.range.from; }));
  EXPECT_EQ(Status().reading->filled, 1);
  EXPECT_EQ(Figures().coverage, 1);
  EXPECT_EQ(Figures().good_total.events(), 0);
  reads.clear();
  RunFor(20min);
  EXPECT_EQ(reads.size(), 20);
  EXPECT_EQ(Figures().good_total.events(), 2000);
}

TEST_F(RequestTrackerTest, AfterARestartItReadsOnlyWhatItLacksOrMayHaveReadTooEarly) {
  Start();
  RunFor(0s);
  now += 50min;
  failing = {start - 1min, start};
  Start();
  RunFor(0s);
  ASSERT_EQ(reads.size(), 2);
  EXPECT_EQ(reads.back().range.from, start - 10min);
  EXPECT_EQ(Figures().tally.bad.events(), 100);
  EXPECT_EQ(Figures().coverage, 1);
}

TEST_F(RequestTrackerTest, OtherQueriesCountThePastAnew) {
  Start();
  RunFor(0s);
  failing = {start - 50h, start - 49h};
  Start("other_requests");
  RunFor(0s);
  EXPECT_EQ(Figures().tally.bad.events(), 6000);
}

TEST_F(RequestTrackerTest, ARecountThatWasBrokenOffIsNotTakenForTheOldCounts) {
  Start();
  RunFor(0s);
  failing = slo::kAllTime;
  Start("other_requests");
  ReadOnce();
  ReadOnce();
  failing = {};
  Start();
  RunFor(0s);
  EXPECT_EQ(Figures().tally.bad.events(), 0);
}

TEST_F(RequestTrackerTest, OtherReplicaLabelsCountThePastAnew) {
  Start();
  RunFor(0s);
  failing = {start - 50h, start - 49h};
  replica_labels = {"ha"};
  Start();
  RunFor(0s);
  EXPECT_EQ(Figures().tally.bad.events(), 6000);
}

TEST_F(RequestTrackerTest, AGapThatItHasCountedIsNotCountedAgainAtItsEnd) {
  Start();
  RunFor(0s);
  unscraped = {start - 8min, start - 2min};
  failing = {start - 2min, start - 1min};
  RunFor(2min);
  EXPECT_EQ(Figures().tally.bad.events(), 0);
  EXPECT_EQ(Figures().coverage, 1);
}

TEST_F(RequestTrackerTest, TheEventsOfAGapCountButPageNobody) {
  unscraped = {start + 5min, start + 65min};
  failing = {start + 65min, start + 66min};
  Start();
  for (int minute = 0; minute < 75; ++minute) {
    RunFor(50s);
    ASSERT_FALSE(Pages());
  }
  EXPECT_EQ(Figures().tally.bad.events(), 100);
}

TEST_F(RequestTrackerTest, AFewMinutesPastALimitCostLittleOfThePast) {
  over_limit = {start - 3h, start - 3h + 10min};
  Start();
  RunFor(0s);
  EXPECT_THAT(Figures().tally.unknown, testing::AllOf(testing::Ge(10min), testing::Le(35min)));
}

TEST_F(RequestTrackerTest, PagesAndClearsByTheMinute) {
  failing = {start + 5min, start + 7min};
  Start();
  RunFor(5min);
  EXPECT_FALSE(Pages());
  RunFor(50s);
  EXPECT_TRUE(Pages());
  RunFor(5min);
  EXPECT_TRUE(Pages());
  RunFor(1min);
  EXPECT_FALSE(Pages());
}

TEST_F(RequestTrackerTest, RaisesNoAlertFromAPartOfThePast) {
  failing = {start - 1min, start};
  policy.objective = {990'000'000};
  Start();
  while (ReadOnce()) ASSERT_THAT(Figures().alert, testing::Each(false));
  EXPECT_EQ(Figures().tally.bad.events(), 100);
}

TEST_F(RequestTrackerTest, LogsNoAlertForCountsThatEndedLongAgo) {
  const auto log_of_filling = [&](const std::string& name, WallTime last_sample) {
    names = {name};
    retained.to = last_sample;
    testing::internal::CaptureStderr();
    Start(name, {"handler"});
    RunFor(0s);
    EXPECT_EQ(Status(name).slos.front().availability, 0);
    return testing::internal::GetCapturedStderr();
  };
  const auto fires = testing::HasSubstr("alert is firing");
  failing = slo::kAllTime;
  EXPECT_THAT(log_of_filling("cart/ended", start - 3h), testing::Not(fires));
  EXPECT_THAT(log_of_filling("cart/running", start), fires);
}

TEST_F(RequestTrackerTest, APastThatNeverComesHoldsAPageBackForAQuarterOfAnHour) {
  failing = slo::kAllTime;
  Start();
  for (int minute = 0; minute <= 15; ++minute, now += 1min) {
    EXPECT_FALSE(Pages());
    ReadOnce();
  }
  EXPECT_TRUE(std::ranges::none_of(reads, &PlannedRead::is_past));
  EXPECT_TRUE(Pages());
}

TEST_F(RequestTrackerTest, AnOutageOfPrometheusIsUnknownAndThenMadeUp) {
  Start();
  RunFor(0s);
  failure = absl::UnavailableError("refused");
  RunFor(40min);
  EXPECT_EQ(Status().reading->problem->reason, slo::ReadProblem::Reason::kUnavailable);
  EXPECT_LT(Figures().coverage, 1);
  EXPECT_EQ(Figures().budget_remaining, 1);
  failure = absl::OkStatus();
  RunFor(1min);
  EXPECT_EQ(Status().reading->problem, std::nullopt);
  EXPECT_EQ(Figures().coverage, 1);
}

TEST_F(RequestTrackerTest, ShrinksItsReadsToWhatPrometheusAllows) {
  longest_answered = 50min;
  Start();
  RunFor(0s);
  EXPECT_EQ(Figures().coverage, 1);
}

TEST_F(RequestTrackerTest, AsksAgainForUnknownTimeButSparingly) {
  retained = {};
  Start();
  RunFor(1h);
  EXPECT_EQ(Status().reading->problem->reason, slo::ReadProblem::Reason::kNoSeries);
  reads.clear();
  RunFor(3h);
  EXPECT_LE(reads.size(), 181 + 61);
  retained = slo::kAllTime;
  RunFor(25h);
  EXPECT_EQ(Figures().coverage, 1);
}

TEST_F(RequestTrackerTest, ALateSampleCorrectsItsMinuteAndNoCounterFalls) {
  Start();
  RunFor(30min);
  failing = {start + 5min, start + 6min};
  const slo::Amount good = Figures().good_total;
  RunFor(10min);
  EXPECT_EQ(Figures().tally.bad.events(), 100);
  EXPECT_EQ(Figures().bad_total.events(), 100);
  EXPECT_GE(Figures().good_total, good);
}

TEST_F(RequestTrackerTest, MaintenanceOfItsNameCutsWholeMinutesFromEveryValue) {
  names = {"cart/a"};
  failing = {start - 10min, start - 7min};
  maintenance = {{"move", {"cart"}, {}, slo::TimeRange{start - 9min - 5s, start - 9min + 5s}}};
  Start("requests", {"handler"});
  RunFor(0s);
  EXPECT_EQ(Status("cart/a").slos.front().tally.bad.events(), 100);
  EXPECT_FALSE(registry.directory().Find("cart"));
}

TEST_F(RequestTrackerTest, GoingBackToFormerQueriesCountsEveryValueAnew) {
  const slo::TimeRange outage = {start - 50h, start - 49h};
  const auto run_with = [&](const std::string& metric, std::vector<std::string> values,
                            slo::TimeRange bad) {
    names = std::move(values);
    failing = bad;
    Start(metric, {"handler"});
    RunFor(0s);
  };
  run_with("requests", {"cart/a", "cart/b"}, outage);
  run_with("mistyped", {"cart/a"}, {});
  run_with("requests", {"cart/a", "cart/b"}, outage);
  EXPECT_EQ(Status("cart/a").slos.front().tally.bad.events(), 6000);

  run_with("requests", {"cart/a", "cart/b"}, outage);
  EXPECT_LE(reads.size(), 2) << "a restart reads only what it lacks";
}

TEST_F(RequestTrackerTest, AValueOfFormerQueriesHasEndedOnceAnAnswerLacksItAndCostsOneRecount) {
  names = {"cart/a", "cart/b"};
  Start("requests", {"handler"});
  RunFor(0s);
  const auto has_ended = [&](const std::string& name) {
    return registry.Read(name, {})->presence().gone_since.has_value();
  };
  names = {"cart/a"};
  Start("narrower", {"handler"});
  EXPECT_FALSE(has_ended("cart/b"));
  RunFor(0s);
  EXPECT_TRUE(has_ended("cart/b"));
  EXPECT_FALSE(has_ended("cart/a"));
  Start("narrower", {"handler"});
  RunFor(0s);
  EXPECT_LE(reads.size(), 2);
}

TEST_F(RequestTrackerTest, AShardThatGainsValuesReadsTheirPast) {
  names = {"cart/a", "cart/b"};
  while (ShardOf(names[0], 2) == ShardOf(names[1], 2)) names[1] += 'b';
  shard = {.count = 2};
  Start("requests", {"handler"});
  RunFor(0s);
  shard = {};
  Start("requests", {"handler"});
  RunFor(0s);
  for (const std::string& name : names) EXPECT_EQ(Status(name).slos.front().coverage, 1) << name;
}

TEST_F(RequestTrackerTest, AValueHasEndedOnlyWhileAnswersLackIt) {
  const auto has_ended = [&] {
    return registry.Read("cart/a", {})->presence().gone_since.has_value();
  };
  names = {"cart/a", "cart/b"};
  Start("requests", {"handler"});
  RunFor(0s);
  failure = absl::UnavailableError("503");
  RunFor(10min);
  EXPECT_FALSE(has_ended());
  failure = absl::OkStatus();
  names = {"cart/b"};
  RunFor(2min);
  EXPECT_TRUE(has_ended());
  names = {"cart/a", "cart/b"};
  RunFor(2min);
  EXPECT_FALSE(has_ended());
}

TEST_F(RequestTrackerTest, ValuesComeBackAfterARestartAndTheLongestSilentMakesRoom) {
  names = {"cart/a", "cart/b"};
  Start("requests", {"handler"});
  RunFor(0s);
  names = {"cart/b", "cart/c"};
  Start("requests", {"handler"});
  EXPECT_TRUE(registry.directory().Find("cart/a"));
  now += 5min;
  RunFor(0s);
  EXPECT_FALSE(registry.directory().Find("cart/a"));
  EXPECT_EQ(registry.directory().All()->size(), 2);
}

}  // namespace

}  // namespace sloprobe::monitor
