#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <list>
#include <memory>
#include <string>

#include "slo/report/gate.h"
#include "slo/report/suggestion.h"
#include "tests/slo/report/reporting.h"

namespace sloprobe::slo {
namespace {

// Stores whose targets are probed every minute.
class Replicated : public testing::Test {
 protected:
  // `script` is called with a target that has been configured at `from`.
  template <typename Script>
  void AddStore(WallTime from, Script script) {
    SeriesRegistry& registry = stores_.emplace_back();
    const SharedHistory history = registry.Open("api");
    registry.Configure(history, RulesOf({}, 1min, {}, {{"team", "shop"}}), from);
    SimulatedTarget target = {*history->Lock(), from};
    script(target);
    registry.Collect([](HistoryId) { return false; });
    copies_.Add(std::make_unique<RegistryCopies>(registry, std::to_string(stores_.size())));
  }

  // Good until now, but for `bad` at the start of its last two days.
  void AddStoreThatLost(Millis bad, Millis known = 20 * kDay) {
    AddStore(kNow - known, [&](SimulatedTarget& target) {
      target.ProbeFor(known - 2 * kDay, true);
      target.ProbeFor(bad, false);
      target.ProbeFor(2 * kDay - bad, true);
    });
  }

  GateReport Gate(GateRequest request = {{"api"}}, Millis later = 0s) {
    request.now = kNow + later;
    return JudgeGate(copies_, {}, request);
  }

  Suggestion Suggested() { return Suggest(stores_.front().Read("api", kWholePast).value(), kNow); }

  std::list<SeriesRegistry> stores_;
  JoinedCopies copies_;
};

TEST_F(Replicated, AnOutageFarLongerThanTheSpanKeepsItsTrueEndsAndCause) {
  const WallTime start = At("2026-10-01T00:00:00Z");
  for (int replica = 0; replica < 2; ++replica) {
    AddStore(start - 1h, [](SimulatedTarget& target) {
      target.history.JudgeBy(RulesOf({.alerts = {.tiers = {}}}, 1h));
      target.ProbeFor(1h, true);
      target.ProbeFor(60 * kDay, false);
      target.ProbeFor(1h, true);
    });
  }
  const Rulebook rulebook = {.targets = {{"api", RulesOf({.alerts = {.tiers = {}}}, 1h)}}};
  const Report report =
      MakeReport(copies_, rulebook,
                 {*SpanChoice::Parse({.from = "2026-11-01", .to = "2026-11-02"}, kNow)})
          .value();
  const Outage& outage = report.slos.at(0).outages.at(0).outage;
  EXPECT_EQ(outage.range(), (TimeRange{start, start + 60 * kDay}));
  EXPECT_EQ(outage.error(), "refused");
  EXPECT_EQ(report.slos.at(0).disputed, 0s);
}

TEST_F(Replicated, GateGoesByTheWorstReplicaAndPassesAtTheLimitItself) {
  AddStoreThatLost(0min);
  EXPECT_EQ(Gate().result, GateResult::kGo);
  AddStoreThatLost(27min);  // Of 43.2.
  EXPECT_EQ(Gate({.names = {"api"}, .min_budget = 0.375}).result, GateResult::kGo);
  EXPECT_EQ(Gate({.names = {"api"}, .min_budget = 0.376}).result, GateResult::kStop);
}

TEST_F(Replicated, GateCannotTellOfWhatIsUnknownThinOrStale) {
  AddStoreThatLost(0min, 14 * kDay);
  EXPECT_EQ(Gate().result, GateResult::kCannotTell);
  GateRequest lenient = {.names = {"api"}, .min_coverage = 0.4};
  EXPECT_EQ(Gate(lenient).result, GateResult::kGo);
  EXPECT_EQ(Gate(lenient, 5min).result, GateResult::kCannotTell);
  ASSERT_TRUE(lenient.labels.Add("team=shpo").ok());
  EXPECT_EQ(Gate(lenient).result, GateResult::kCannotTell);
  EXPECT_EQ(Gate({.names = {"api", "apj"}, .min_coverage = 0.4}).result, GateResult::kCannotTell);
}

TEST_F(Replicated, GateStopsForOneReplicaThatSeesItDownWhateverElseIsInDoubt) {
  AddStoreThatLost(0min);
  AddStore(kNow - 3min, [](SimulatedTarget& target) { target.ProbeFor(3min, false); });
  const GateReport report = Gate({{"api", "unknown"}});
  EXPECT_EQ(report.result, GateResult::kStop);
  EXPECT_THAT(report.targets.at(0).reasons,
              testing::Contains("is down since 2026-12-10T11:57:00Z"));
}

TEST_F(Replicated, GateHeedsTheShardThatATargetHasLeftOnlyWhileItsWordIsFresh) {
  AddStore(kNow - 3min, [](SimulatedTarget& target) { target.ProbeFor(3min, false); });
  AddStore(kNow, [](SimulatedTarget& target) { target.ProbeFor(10min, true); });
  SeriesRegistry& owner = stores_.back();
  owner.directory().List({std::make_shared<const Listing>(Listing{"api"}), owner.Open("api")});
  const GateRequest request = {.names = {"api"}, .min_coverage = 0};
  EXPECT_EQ(Gate(request, 1min).result, GateResult::kStop);
  EXPECT_EQ(Gate(request, 10min).result, GateResult::kGo);
}

TEST_F(Replicated, GateByLabelPassesOverATargetThatHasJustBeenRemoved) {
  AddStore(kNow - 3min, [](SimulatedTarget& target) {
    target.ProbeFor(3min, false);
    target.history.NoteRemoval();
  });
  GateRequest request;
  ASSERT_TRUE(request.labels.Add("team=shop").ok());
  EXPECT_THAT(Gate(request).reasons, testing::ElementsAre("no target has those labels"));
}

TEST_F(Replicated, SuggestsWhatEveryMonthHeldAndCountsAThinMonthThatOverspent) {
  AddStoreThatLost(30min, kNow - At("2026-11-01T00:00:00Z"));
  const Suggestion suggestion = Suggested();
  EXPECT_EQ(suggestion.months, 1);
  EXPECT_EQ(SloBlock(suggestion.policy.value()),
            "slo:\n  objective: 99.9\n  latency: {threshold: 20ms, objective: 98}\n");
  const ObjectiveTrial& stricter = suggestion.trials.at(5);
  EXPECT_EQ(stricter.objective, Objective{999'500'000});
  EXPECT_EQ(stricter.months, 2);
  EXPECT_EQ(stricter.months_met, 1);
  EXPECT_EQ(stricter.pages, 1);
  EXPECT_THAT(suggestion.notes.at(0), testing::HasSubstr("Under half is known of 2026-12."));
}

TEST_F(Replicated, SuggestsNothingForATargetThatMostlyFails) {
  AddStoreThatLost(kDay, 2 * kDay);
  EXPECT_FALSE(Suggested().policy);
}

}  // namespace
}  // namespace sloprobe::slo
