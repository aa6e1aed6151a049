#include "exporter/status/target_query.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "exporter/status/target_page.h"
#include "tests/exporter/status/probed_targets.h"

namespace sloprobe::exporter {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class TargetQueryTest : public ::testing::Test {
 protected:
  TargetQueryTest() {
    probed_.maintenance = {{.targets = {"patched"},
                            .when = slo::TimeRange{ProbedTargets::kNow - std::chrono::hours(1),
                                                   ProbedTargets::kNow + std::chrono::hours(1)}}};
    probed_.Add({.name = "Clean", .url = Secret("https://ann:hunter2@db.test/?key=s3cret")}, "+++");
    probed_.Add({.name = "dented", .labels = {{"team", "shop"}, {"tier", "a=b"}}}, "+-++");
    probed_.Add({.name = "down", .labels = {{"team", "shop"}}}, "+---");
    probed_.Add({.name = "paging"}, "+-----+");
    probed_.Add({.name = "patched"}, "+---");
    probed_.Add({.name = "unseen"}, "++????");
  }

  TargetPage Select(Fields query) const {
    return SelectTargets(probed_.targets, *ParseTargetQuery({.query = std::move(query)}),
                         ProbedTargets::kNow);
  }

  std::vector<std::string> Names(Fields query) const {
    std::vector<std::string> names;
    for (const auto& target : Select(std::move(query)).targets)
      names.push_back(target.listing->name);
    return names;
  }

  ProbedTargets probed_;
};

TEST_F(TargetQueryTest, PutsTheWorstFirst) {
  EXPECT_THAT(Names({}), ElementsAre("down", "paging", "unseen", "dented", "Clean", "patched"));
}

TEST_F(TargetQueryTest, Pages) {
  EXPECT_THAT(Names({{"sort", "name"}, {"offset", "1"}, {"limit", "2"}}),
              ElementsAre("dented", "down"));
  EXPECT_THAT(Names({{"offset", "5"}}), ElementsAre("patched"));
  EXPECT_THAT(Names({{"offset", "2147483647"}}), IsEmpty());
  EXPECT_EQ(Select({{"limit", "1"}}).total, 6);
}

TEST_F(TargetQueryTest, SearchesWhatIsShownAndNoSecret) {
  EXPECT_THAT(Names({{"search", " cLEAN "}}), ElementsAre("Clean"));
  EXPECT_THAT(Names({{"search", "db.test"}}), ElementsAre("Clean"));
  EXPECT_THAT(Names({{"search", "team=sh"}}), ElementsAre("down", "dented"));
  EXPECT_THAT(Names({{"search", "hunter"}}), IsEmpty());
  EXPECT_THAT(Names({{"search", "s3cret"}}), IsEmpty());
}

TEST_F(TargetQueryTest, NeedsEveryLabel) {
  EXPECT_THAT(Names({{"label", "team=shop"}, {"label", "tier=a=b"}}), ElementsAre("dented"));
  EXPECT_THAT(Names({{"label", "team=shop"}, {"label", "tier="}}), ElementsAre("down"));
  EXPECT_THAT(Names({{"label", "team=sho"}}), IsEmpty());
}

TEST_F(TargetQueryTest, CountsStatesBeforeFilteringByOne) {
  const TargetPage page = Select({{"state", "unknown"}});
  EXPECT_THAT(page.counts.states, ElementsAre(1, 1, 1, 3));
  ASSERT_EQ(page.total, 1);
  EXPECT_EQ(page.targets[0].listing->name, "unseen");
}

TEST_F(TargetQueryTest, CountsAndFiltersWhatPagesWhileItIsUp) {
  const TargetPage page = Select({{"alert", "page"}, {"state", "up"}});
  EXPECT_THAT(page.counts.alerts, ElementsAre(2, 0));
  EXPECT_EQ(page.counts.paging_not_down, 1);
  EXPECT_THAT(Names({{"alert", "page"}, {"state", "up"}}), ElementsAre("paging"));
}

TEST_F(TargetQueryTest, AWholeNameComesFirstAndCaseIsIgnoredInAnyScript) {
  probed_.Add({.name = "z/svc-4"}, "+");
  probed_.Add({.name = "z/svc-40"}, "---");
  probed_.Add({.name = "Überweisung"}, "+");
  EXPECT_THAT(Names({{"search", "SVC-4"}}), ElementsAre("z/svc-4", "z/svc-40"));
  EXPECT_THAT(Names({{"search", "über"}}), ElementsAre("Überweisung"));
  EXPECT_THAT(Names({{"search", "svc.4"}}), IsEmpty());
  EXPECT_THAT(Names({{"search", "\xff"}}), IsEmpty());
}

TEST_F(TargetQueryTest, TheUrgentOrderHoldsWhileBudgetsMove) {
  probed_.Add({.name = "x_old"}, "------");
  probed_.Add({.name = "y_spent"}, "---------+---");
  const Fields down = {{"sort", "urgent"}, {"state", "down"}};
  EXPECT_THAT(Names(down), ElementsAre("down", "y_spent", "x_old"));
  EXPECT_THAT(Names({{"state", "down"}}), ElementsAre("y_spent", "x_old", "down"));
}

TEST_F(TargetQueryTest, TheNextPageSkipsNothingWhenEarlierTargetsRecover) {
  probed_.Add({.name = "x_1"}, "---");
  probed_.Add({.name = "x_2"}, "---");
  Fields query = {{"sort", "urgent"}, {"state", "down"}, {"limit", "2"}};
  const TargetPage first = Select(query);
  for (const slo::ListedHistory& shown : first.targets) {
    shown.history->Lock()->Record({ProbedTargets::kNow, ProbedTargets::kInterval, true});
  }
  query.emplace_back("after", first.next.value().ToString());
  EXPECT_THAT(Names(query), ElementsAre("x_2"));
  EXPECT_FALSE(Select(query).next);
}

TEST_F(TargetQueryTest, NamesABadParameter) {
  for (const auto& parameter : Fields{{"limit", "0"},
                                      {"limit", "1001"},
                                      {"offset", "-1"},
                                      {"offset", "99999999999999999999"},
                                      {"days", "x"},
                                      {"label", "team"},
                                      {"label", "=shop"},
                                      {"state", "Up"},
                                      {"sort", ""},
                                      {"alert", "paging"},
                                      {"after", "50"},
                                      {"serach", "a"}}) {
    const absl::StatusOr<TargetQuery> query = ParseTargetQuery({.query = {parameter}});
    EXPECT_THAT(std::string(Message(query.status())), HasSubstr(parameter.first));
  }
}

}  // namespace
}  // namespace sloprobe::exporter
