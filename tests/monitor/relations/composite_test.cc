#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/relations/simulated_relations.h"

namespace sloprobe::monitor {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;

constexpr const char* kEdges = R"(
targets:
  - {name: eu, url: eu.test, labels: {role: edge}}
  - {name: us, url: us.test, labels: {role: edge}}
)";
constexpr const char* kOverEdges = R"(
composites:
  - {name: both, all_of: [eu, us]}
  - {name: either, any_of: {labels: {role: edge}}}
  - {name: every, all_of: {labels: {role: edge}}}
)";

std::string EdgesWithComposites() { return std::string(kEdges) + kOverEdges; }

TEST(CompositeTest, TwoOutagesThatOverlapCostAllOfTheirUnionAndAnyOfWhatTheyShare) {
  SimulatedRelations world(EdgesWithComposites());
  world.FailDuring({{"eu", {600, 1200}}, {"us", {900, 1500}}});
  world.RunUntil(1800);

  EXPECT_EQ(world.Figures("both").tally.bad, 15min);
  EXPECT_EQ(world.Figures("both").bad_total, 15min);
  EXPECT_EQ(world.Figures("either").tally.bad, 5min);
  const slo::SloReport both = world.Report("both", 0, 1800);
  EXPECT_THAT(both.members, ElementsAre(FieldsAre("eu", testing::_, 10min, 450),
                                        FieldsAre("us", testing::_, 10min, 450)));
  ASSERT_EQ(both.outages.size(), 1);
  EXPECT_THAT(both.outages[0].members, ElementsAre("eu", "us"));
  EXPECT_EQ(both.outages[0].outage.error(), "eu and us failed");
}

TEST(CompositeTest, ANewOneHasItsPastAndItsAlertAtOnce) {
  SimulatedRelations world(kEdges);
  world.FailDuring({{"eu", {3000, 9000}}});
  world.RunUntil(3599);
  world.Configure(EdgesWithComposites());

  EXPECT_EQ(world.Figures("both").tally.good, 3000s);
  EXPECT_EQ(world.Figures("both").tally.bad, 600s);
  EXPECT_EQ(world.Figures("both").bad_total, 0s);
  EXPECT_EQ(world.Glance("both").alert(), slo::Severity::kPage);
  EXPECT_EQ(world.Glance("both").down_since, SimulatedRelations::Second(3000));
  EXPECT_EQ(world.Glance("either").alert(), std::nullopt);
}

TEST(CompositeTest, MaintenanceDeclaredAfterwardsCorrectsItAndLeavesItsCounters) {
  SimulatedRelations world(EdgesWithComposites());
  world.FailDuring({{"eu", {100, 400}}});
  world.RunUntil(450);
  ASSERT_EQ(world.Glance("both").alert(), slo::Severity::kPage);

  const auto window = std::make_shared<const slo::DeclaredWindow>(slo::DeclaredWindow{
      .id = "w",
      .targets = {"eu"},
      .planned = {SimulatedRelations::Second(100), SimulatedRelations::Second(400)}});
  world.registry.Declare({&window, 1});
  world.RunUntil(451);
  EXPECT_EQ(world.Figures("both").tally.bad, 0s);
  EXPECT_EQ(world.Figures("both").tally.good, 460s);
  EXPECT_EQ(world.Figures("both").bad_total, 300s);
  EXPECT_EQ(world.Glance("both").alert(), std::nullopt);
}

TEST(CompositeTest, AMemberThatWasRemovedIsMissedByNameButNotByLabel) {
  const std::string by_name = "target_files: [none]\n";
  SimulatedRelations world(by_name + EdgesWithComposites());
  world.RunUntil(99);
  world.Configure(by_name + "targets: [{name: eu, url: eu.test, labels: {role: edge}}]" +
                  kOverEdges);
  world.RunUntil(299);
  world.Configure(by_name + EdgesWithComposites());
  world.RunUntil(400);

  EXPECT_EQ(world.Report("every", 0, 400).tally, (slo::Tally{.good = 400s}));
  EXPECT_EQ(world.Report("both", 0, 400).tally, (slo::Tally{.good = 200s, .unknown = 200s}));
  EXPECT_EQ(world.Figures("every").tally.good, 410s);
  EXPECT_EQ(world.Figures("both").tally.good, 210s);
}

TEST(CompositeTest, AMemberThatWentWhileNothingRanIsNotMissedByLabelEither) {
  SimulatedRelations world(EdgesWithComposites());
  world.RunUntil(99);
  world.notes_removals = false;
  world.Configure(
      "targets: [{name: eu, url: eu.test, labels: {role: edge}}]\ncomposites: [{name: every, "
      "all_of: {labels: {role: edge}}}]");
  world.RunUntil(299);
  world.Configure(EdgesWithComposites());
  world.RunUntil(400);
  EXPECT_EQ(world.Report("every", 0, 400).tally, (slo::Tally{.good = 400s}));
}

TEST(CompositeTest, AShardOutOfReachIsUnknownAndIsFilledInLater) {
  SimulatedRelations world(EdgesWithComposites());
  world.FailDuring({{"us", {50, 80}}, {"us", {150, 200}}});
  world.RunUntil(99);
  world.source.silent = {"us"};
  world.RunUntil(299);
  for (const char* name : {"both", "every"}) {
    EXPECT_EQ(world.Figures(name).tally.good, 70s) << name;
    EXPECT_EQ(world.Figures(name).tally.bad, 30s) << name;
  }
  EXPECT_EQ(world.Figures("either").tally.good, 300s);

  world.source.silent = {};
  world.RunUntil(309);
  EXPECT_EQ(world.Figures("both").tally.bad, 80s);
  EXPECT_EQ(world.Figures("every").tally.good, 230s);
}

TEST(CompositeTest, ANewObjectiveKeepsItsPastWhileAShardIsOutOfReach) {
  const std::string both = std::string(kEdges) + "composites: [{name: both, all_of: [eu, us]";
  SimulatedRelations world(both + "}]");
  world.FailDuring({{"us", {50, 80}}});
  world.RunUntil(99);
  world.source.silent = {"us"};
  world.Configure(both + ", slo: {objective: 99}}]");
  world.RunUntil(109);
  EXPECT_EQ(world.Figures("both").tally.bad, 30s);
  EXPECT_EQ(world.Live("both").rules().policy->objective, slo::Objective{990'000'000});
}

TEST(CompositeTest, TheOutagesOfItsQuickestMemberStayWhenThatGoes) {
  const std::string slow = R"(
composites: [{name: every, all_of: {labels: {role: edge}}}]
targets:
  - {name: us, url: us.test, interval: 5m, labels: {role: edge}}
)";
  SimulatedRelations world(slow + "  - {name: eu, url: eu.test, labels: {role: edge}}");
  world.FailDuring({{"eu", {320, 580}}});
  world.RunUntil(700);
  world.Configure(slow);
  world.RunUntil(1000);
  EXPECT_EQ(world.Figures("every").tally.bad, 260s);
  EXPECT_EQ(world.Report("every", 0, 1000).tally.bad, 260s);
}

TEST(CompositeTest, AMemberThatComesTakesBackNoStampAndCountsNoneTwice) {
  const std::string alone = R"(
composites: [{name: every, all_of: {labels: {role: edge}}}]
targets:
  - {name: us, url: us.test, labels: {role: edge}}
)";
  SimulatedRelations world(alone);
  world.FailDuring({{"us", {50, 100}}});
  world.RunUntil(101);
  world.Configure(alone + "  - {name: eu, url: eu.test, labels: {role: edge}}");
  EXPECT_EQ(world.Figures("every").tally.bad, 50s);
  world.RunUntil(200);
  EXPECT_EQ(world.Figures("every").bad_total, 50s);
  EXPECT_EQ(world.Live("every").members().members.size(), 2);
}

TEST(CompositeTest, ANewTargetAddedToItsListHasNoStampCountedTwice) {
  const std::string us = "targets:\n  - {name: us, url: us.test}\n";
  SimulatedRelations world(us + "composites: [{name: all, all_of: [us]}]");
  world.FailDuring({{"us", {50, 100}}});
  world.RunUntil(101);
  world.Configure(us + "  - {name: eu, url: eu.test}\ncomposites: [{name: all, all_of: [us, eu]}]");
  world.RunUntil(200);
  EXPECT_EQ(world.Figures("all").bad_total, 50s);
  EXPECT_EQ(world.Figures("all").tally.bad, 50s);
  EXPECT_EQ(world.Report("all", 0, 200).tally.bad, 50s);
}

TEST(CompositeTest, ALateTargetAddedToItsListHasNoStampCountedTwice) {
  SimulatedRelations world(std::string(kEdges) + "composites: [{name: all, all_of: [us]}]");
  world.script = [](const std::string& name, int64_t second) {
    if (name == "eu") return 90 <= second && second < 110 ? Probed::kMissed : Probed::kGood;
    return 50 <= second && second < 110 ? Probed::kBad : Probed::kGood;
  };
  world.RunUntil(101);
  world.Configure(std::string(kEdges) + "composites: [{name: all, all_of: [us, eu]}]");
  world.RunUntil(200);
  EXPECT_EQ(world.Figures("all").bad_total, 60s);
  EXPECT_EQ(world.Figures("all").tally.bad, 60s);
  EXPECT_EQ(world.Report("all", 0, 200).tally.bad, 60s);
}

TEST(CompositeTest, AMemberThatFallsSilentHoldsBackNoVerdictForLong) {
  SimulatedRelations world(
      "defaults: {interval: 1s}\ntargets: [{name: eu, url: eu.test}, {name: us, url: us.test, "
      "interval: 1h}]\ncomposites: [{name: either, any_of: [eu, us]}]");
  world.script = [](const std::string& name, int64_t) {
    return name == "us" ? Probed::kMissed : Probed::kGood;
  };
  world.RunUntil(600);
  EXPECT_EQ(world.Figures("either").tally.good, 570s);
  EXPECT_TRUE(world.Glance("either").fresh);
}

TEST(CompositeTest, ItGoesOnAfterTheClockStepsBack) {
  SimulatedRelations world(EdgesWithComposites());
  world.RunUntil(600);
  world.clock.Step(-300s);
  world.Advance();
  EXPECT_EQ(world.Live("both").ledger(slo::Indicator::kAvailability).last(),
            SimulatedRelations::Second(300));
}

TEST(CompositeTest, OneThatIsRemovedLeavesItsNameToATarget) {
  SimulatedRelations world(EdgesWithComposites());
  world.RunUntil(10);
  world.Configure("targets: [{name: both, url: both.test}]");
  EXPECT_THAT(*world.registry.directory().All(),
              ElementsAre(Field(&slo::ListedHistory::listing,
                                testing::Pointee(Field(&slo::Listing::name, "both")))));
  EXPECT_EQ(world.Live("both").rules().composition, nullptr);
}

}  // namespace

}  // namespace sloprobe::monitor
