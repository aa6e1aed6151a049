#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/relations/simulated_relations.h"

namespace sloprobe::monitor {
namespace {

// By the style of the alerts.
class DependencyTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string Family(std::string_view depends_on = "[dns]",
                            std::string_view interval = "30s") {
    return fmt::format(R"(
defaults: {{slo: {{alerts: {{style: {}}}}}}}
targets:
  - {{name: dns, url: dns.test, interval: {}}}
  - {{name: cart, url: cart.test, interval: 5s, depends_on: {}}}
)",
                       GetParam(), interval, depends_on);
  }

  // Notes each second at which the child would have told somebody.
  void Watch(SimulatedRelations& world) {
    world.watch = [this, &world](int64_t second) {
      const slo::Glance cart = world.Glance("cart");
      if (cart.alert()) alerting_.push_back(second);
      if (cart.down_by_itself == true) down_by_itself_.push_back(second);
    };
  }

  std::vector<int64_t> alerting_;
  std::vector<int64_t> down_by_itself_;
};

INSTANTIATE_TEST_SUITE_P(Styles, DependencyTest, testing::Values("damped", "workbook"));

TEST_P(DependencyTest, AChildThatFailsBeforeItsParentIsSeenToAndAfterRaisesNothing) {
  SimulatedRelations world(Family());
  world.FailDuring({{"dns", {301, 890}}, {"cart", {301, 925}}});
  Watch(world);
  world.RunUntil(600);
  EXPECT_THAT(world.Glance("cart").blocked_by, testing::ElementsAre("dns"));
  EXPECT_TRUE(world.Glance("cart").down_for_parent());
  EXPECT_EQ(world.Glance("dns").alert(), slo::Severity::kPage);

  world.RunUntil(2400);
  EXPECT_THAT(alerting_, testing::IsEmpty());
  EXPECT_THAT(down_by_itself_, testing::IsEmpty());
  EXPECT_EQ(world.Figures("cart").tally.bad, 620s);
  EXPECT_EQ(world.Figures("cart").bad_total, 620s);
  const slo::SloReport report = world.Report("cart", 0, 2400);
  EXPECT_THAT(report.alerts, testing::IsEmpty());
  EXPECT_EQ(report.blocked, 620s);
  EXPECT_THAT(report.parents, testing::ElementsAre(testing::FieldsAre("dns", 620s)));
}

TEST_P(DependencyTest, AChildThatStaysDownPagesForItself) {
  SimulatedRelations world(Family());
  world.FailDuring({{"dns", {300, 600}}, {"cart", {300, 9000}}});
  Watch(world);
  world.RunUntil(900);

  // It is blocked until 630. Its third failure after that is cleared by the parent's probe at 660.
  ASSERT_FALSE(alerting_.empty());
  EXPECT_EQ(down_by_itself_.front(), 660);
  EXPECT_GE(alerting_.front(), 660);
  EXPECT_EQ(world.Glance("cart").alert(), slo::Severity::kPage);
  EXPECT_GE(world.Report("cart", 0, 900).alerts.front().start, SimulatedRelations::Second(630));
}

TEST_P(DependencyTest, ExcusingTakesOutOnlyTheBadProbes) {
  SimulatedRelations world(Family("{targets: [dns], excuse: true}"));
  world.FailDuring({{"dns", {300, 600}}, {"cart", {400, 500}}, {"cart", {700, 710}}});
  world.RunUntil(900);

  EXPECT_EQ(world.Figures("cart").tally.bad, 10s);
  EXPECT_EQ(world.Figures("cart").bad_total, 10s);
  const slo::SloReport report = world.Report("cart", 0, 900);
  EXPECT_EQ(report.tally, (slo::Tally{.good = 790s, .bad = 10s, .excluded = 100s}));
  EXPECT_EQ(report.blocked, 100s);
}

TEST_P(DependencyTest, APageThatBeganBeforeTheParentFailedGoesOn) {
  SimulatedRelations world(Family());
  world.FailDuring({{"dns", {600, 900}}, {"cart", {100, 9000}}});
  world.RunUntil(400);
  Watch(world);
  world.RunUntil(1000);
  EXPECT_EQ(alerting_.size(), 600);
  EXPECT_EQ(down_by_itself_.size(), 600);
}

TEST_P(DependencyTest, ASlowParentHoldsAPageBackForAtMostSixMinutes) {
  SimulatedRelations world(Family("[dns]", "1h"));
  world.FailDuring({{"cart", {100, 9000}}});
  Watch(world);
  world.RunUntil(600);
  ASSERT_FALSE(alerting_.empty());
  EXPECT_THAT(alerting_.front(),
              testing::AllOf(testing::Gt(100 + 360), testing::Le(100 + 360 + 60)));
}

TEST_P(DependencyTest, AParentsShardThatRestartsInItsOutageSetsOffNoChild) {
  SimulatedRelations world(Family());
  world.FailDuring({{"dns", {300, 900}}, {"cart", {300, 900}}});
  Watch(world);
  world.RunUntil(400);
  world.source.silent = {"dns"};
  world.RunUntil(650);
  world.source.silent = {};
  world.RunUntil(1200);
  EXPECT_THAT(alerting_, testing::IsEmpty());
  EXPECT_THAT(down_by_itself_, testing::IsEmpty());
}

TEST_P(DependencyTest, ASoundParentThatIsOutOfReachHidesNoOutage) {
  SimulatedRelations world(Family());
  world.FailDuring({{"cart", {300, 9000}}});
  world.RunUntil(200);
  world.source.silent = {"dns"};
  world.RunUntil(420);
  EXPECT_EQ(world.Glance("cart").alert(), slo::Severity::kPage);
}

TEST_P(DependencyTest, ACompositeBlocksFromAsEarlyAsItsSlowestMemberMayHaveFailed) {
  SimulatedRelations world(Family("[infra]", "10s") +
                           "  - {name: db, url: db.test, interval: 2m}\n"
                           "composites: [{name: infra, all_of: [db, dns]}]");
  world.FailDuring({{"db", {245, 845}}, {"cart", {245, 845}}});
  Watch(world);
  world.RunUntil(1500);
  EXPECT_THAT(alerting_, testing::IsEmpty());
  EXPECT_THAT(down_by_itself_, testing::IsEmpty());
  EXPECT_EQ(world.Report("cart", 0, 1500).blocked, 600s);
}

TEST_P(DependencyTest, ACompositeIsBlockedForAsLongAsItShowsAMembersBlockedFailure) {
  SimulatedRelations world(fmt::format(R"(
defaults: {{depends_on: [dns], slo: {{alerts: {{style: {}}}}}}}
targets: [{{name: dns, url: dns.test}}, {{name: api, url: api.test}}, {{name: pay, url: pay.test, interval: 2m}}]
composites: [{{name: cart, all_of: [api, pay]}}]
)",
                                       GetParam()));
  world.FailDuring(
      {{"dns", {245, 845}}, {"api", {245, 845}}, {"pay", {245, 845}}, {"api", {1500, 1800}}});
  Watch(world);
  world.RunUntil(1499);
  EXPECT_THAT(alerting_, testing::IsEmpty());
  EXPECT_THAT(down_by_itself_, testing::IsEmpty());
  EXPECT_THAT(world.Report("cart", 0, 1499).alerts, testing::IsEmpty());
  world.RunUntil(1800);
  EXPECT_EQ(world.Glance("cart").alert(), slo::Severity::kPage);
}

TEST_P(DependencyTest, AParentsFailuresInMaintenanceBlockOnlyIfThatWasDeclaredAfterThem) {
  SimulatedRelations world(Family());
  world.FailDuring(
      {{"dns", {300, 600}}, {"cart", {300, 600}}, {"dns", {900, 1200}}, {"cart", {900, 1200}}});
  Watch(world);
  world.RunUntil(620);
  const auto window = std::make_shared<const slo::DeclaredWindow>(slo::DeclaredWindow{
      .id = "w",
      .targets = {"dns"},
      .planned = {SimulatedRelations::Second(300), SimulatedRelations::Second(1200)},
      .created = {.time = SimulatedRelations::Second(620)}});
  world.registry.Declare({&window, 1});
  world.RunUntil(1200);
  ASSERT_FALSE(alerting_.empty());
  EXPECT_GT(alerting_.front(), 900);
  EXPECT_EQ(world.Figures("dns").tally.bad, 0s);
  EXPECT_EQ(world.Report("cart", 0, 1200).blocked, 300s);
}

TEST_P(DependencyTest, AParentMayBeAComposite) {
  SimulatedRelations world(
      Family("[names]") +
      "  - {name: spare, url: spare.test}\ncomposites: [{name: names, any_of: [dns, spare]}]");
  world.FailDuring(
      {{"dns", {300, 1500}}, {"spare", {300, 600}}, {"cart", {300, 600}}, {"cart", {900, 1200}}});
  Watch(world);
  world.RunUntil(1200);
  ASSERT_FALSE(alerting_.empty());
  EXPECT_GT(alerting_.front(), 900);
  EXPECT_EQ(world.Report("cart", 0, 1200).blocked, 300s);
}

}  // namespace

}  // namespace sloprobe::monitor
