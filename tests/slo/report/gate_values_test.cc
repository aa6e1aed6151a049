#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "slo/report/gate.h"
#include "tests/slo/report/reporting.h"

namespace sloprobe::slo {
namespace {

using testing::ElementsAre;

// A server that has the request SLO "cart", with `by`.
class GateOnValues : public testing::Test {
 protected:
  SharedHistory AddValue(const std::string& name, TimeRange counted) {
    SharedHistory history = registry_.Open(name);
    registry_.Configure(history,
                        {.policy = std::make_shared<const Policy>(
                             Policy{.window = {.length = kDay}, .counting = Counting::kExact}),
                         .interval = kMinute,
                         .labels = {{"team", "shop"}},
                         .request_slo = "cart"},
                        kNow);
    std::vector<MinuteCount> minutes;
    for (WallTime minute = counted.from; minute < counted.to; minute += kMinute)
      minutes.push_back({minute, Amount::kOneEvent, 0});
    history->Lock()->CountRequests(minutes, kNow, kNow);
    registry_.directory().List({std::make_shared<const Listing>(Listing{name}), history});
    return history;
  }

  // Asked by name. By label, it must say the same.
  GateReport Gate() {
    RegistryCopies copies(registry_, "here");
    GateRequest by_label = {.now = kNow};
    EXPECT_TRUE(by_label.labels.Add("team=shop").ok());
    GateReport report = JudgeGate(copies, {}, {.names = {"cart"}, .now = kNow});
    const GateReport other = JudgeGate(copies, {}, by_label);
    EXPECT_EQ(other.result, report.result);
    EXPECT_EQ(other.targets.size(), report.targets.size());
    return report;
  }

  static auto Named(const std::string& name) { return testing::Field(&GatedTarget::name, name); }

  SeriesRegistry registry_;
};

TEST_F(GateOnValues, PassesOverThoseThatHaveEndedWhileOthersGoOn) {
  AddValue("cart/ended", {kNow - kDay, kNow - 1h})->Lock()->NoteRemoval();
  EXPECT_THAT(Gate().targets, ElementsAre(Named("cart/ended")));
  AddValue("cart/live", {kNow - kDay, kNow});

  EXPECT_THAT(Gate().targets, ElementsAre(Named("cart/live")));
  EXPECT_EQ(Gate().result, GateResult::kGo);
}

TEST_F(GateOnValues, CannotTellByTheCountsOfFormerQueries) {
  AddValue("cart/former", {kNow - kDay, kNow});
  registry_.directory().Unlist("cart/former");
  AddValue("cart", {});
  EXPECT_EQ(Gate().result, GateResult::kCannotTell);
}

TEST_F(GateOnValues, CannotTellOfOneThatIsOnlyUnread) {
  AddValue("cart/ended", {kNow - kDay, kNow - 2h})->Lock()->NoteRemoval();
  AddValue("cart/unread", {kNow - kDay, kNow - 1h});
  EXPECT_THAT(Gate().targets, ElementsAre(Named("cart/unread")));
  AddValue("cart/live", {kNow - kDay, kNow});
  EXPECT_EQ(Gate().result, GateResult::kCannotTell);
  registry_.directory().Unlist("cart/unread");
  EXPECT_EQ(Gate().result, GateResult::kCannotTell);
}

}  // namespace

}  // namespace sloprobe::slo
