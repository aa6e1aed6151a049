#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "slo/declarations.h"
#include "slo/store/declaration_codec.h"
#include "tests/slo/store/store_fixture.h"

namespace sloprobe::slo {
namespace {

constexpr WallTime kDeclaredAt = SimulatedClock::kStart;

DeclaredWindow Deploy(const std::string& id = "deploy") {
  return {id, "a release", {"api"}, {}, {kDeclaredAt, kDeclaredAt + 10min}, {kDeclaredAt, "ann"}};
}

SharedWindow Shared(DeclaredWindow window, std::optional<Millis> ended_after = {},
                    bool cancelled = false) {
  if (ended_after) window.ended = {kDeclaredAt + *ended_after, "bob"};
  window.cancelled = cancelled;
  return std::make_shared<const DeclaredWindow>(std::move(window));
}

TEST(Declarations, EveryOrderOfMergingGivesTheEarliestTermsAndTheEarliestEnd) {
  DeclaredWindow rival = Deploy();
  rival.reason = "another";
  rival.created.time += 1s;
  std::vector windows = {Shared(Deploy()), Shared(rival, 2min), Shared(Deploy(), 5min),
                         Shared(Deploy())};
  std::ranges::sort(windows);
  do {
    SharedDeclarations merged = Declarations::None();
    for (const SharedWindow& window : windows) merged = merged->With({&window, 1});
    ASSERT_EQ(merged->size(), 1);
    ASSERT_EQ(*merged->Find("deploy"), *Shared(Deploy(), 2min));
  } while (std::ranges::next_permutation(windows).found);
}

TEST(Declarations, TwoFleetsKeepTheirOwnWindowsOfOneId) {
  DeclaredWindow later = Deploy();
  later.created.time += 1h;
  const SharedDeclarations east = Declarations().With(std::array{Shared(Deploy(), 2min)});
  const SharedDeclarations behind = Declarations().With(std::array{Shared(Deploy())});
  const SharedDeclarations west = Declarations().With(std::array{Shared(later)});
  const SharedDeclarations all = east->Beside(*west)->Beside(*behind);
  EXPECT_THAT(all->For("api", {}),
              testing::UnorderedElementsAre(testing::Pointee(*Shared(Deploy(), 2min)),
                                            testing::Pointee(later)));
  EXPECT_EQ(all->digest(), behind->Beside(*west)->Beside(*east)->digest());
}

TEST(Declarations, AWindowPastRetentionDoesNotTakeANewOneOfItsIdAlong) {
  DeclaredWindow again = Deploy();
  again.created.time += 500 * kDay;
  again.planned = {again.created.time, again.created.time + 10min};
  const SharedDeclarations merged =
      Declarations().With(std::array{Shared(again), Shared(Deploy(), 2min)}, kDeclaredAt + 1h);
  EXPECT_EQ(*merged->Find("deploy"), again);
}

TEST(Declarations, AnEndCutsTheRangeAndCancellingEmptiesIt) {
  EXPECT_EQ(Shared(Deploy(), 2min)->range().length(), 2min);
  EXPECT_EQ(Shared(Deploy(), 1h)->range().length(), 10min);
  EXPECT_TRUE(Shared(Deploy(), -1min)->range().empty());
  const SharedDeclarations merged =
      Declarations().With(std::array{Shared(Deploy(), 1h, true), Shared(Deploy(), 2min)});
  EXPECT_TRUE(merged->Find("deploy")->range().empty());
}

TEST(Declarations, ATargetMustMatchBothTheNamesAndAllTheLabels) {
  DeclaredWindow by_labels = Deploy("labels");
  by_labels.targets.clear();
  by_labels.labels = {{"env", "prod"}, {"team", "shop"}};
  DeclaredWindow by_both = Deploy("both");
  by_both.labels = {{"team", "shop"}};
  const SharedDeclarations all =
      Declarations().With(std::array{Shared(Deploy()), Shared(by_labels), Shared(by_both)});
  EXPECT_EQ(all->For("api", by_labels.labels).size(), 3);
  EXPECT_EQ(all->For("api", {{"env", "prod"}}).size(), 1);
  EXPECT_EQ(all->For("web", by_labels.labels).size(), 1);
  EXPECT_EQ(all->For("web", by_both.labels).size(), 0);
}

TEST_F(StoreTest, ADeclaredWindowExcludesThePastAtOnceAndOutlastsARestart) {
  Restart();
  SharedHistory live = Probe("api", 60, false);
  registry->Declare(std::array{Shared(Deploy(), 4min)});
  EXPECT_EQ(live->Lock()->Read(clock.Now()).slos.front().tally.bad, Amount(6min));

  live.reset();
  Restart();
  registry->Declare(std::array{Shared(Deploy())});
  EXPECT_EQ(*registry->declarations()->Find("deploy"), *Shared(Deploy(), 4min));
  EXPECT_EQ(registry->Read("api", kWholePast)->Count(Indicator::kAvailability, kAllTime).bad,
            Amount(6min));
}

TEST_F(StoreTest, AWindowPastRetentionGoesAndNoPeerBringsItBack) {
  Restart();
  registry->Declare(std::array{Shared(Deploy(), 4min)});
  registry->Expire(kDeclaredAt + 9min);
  EXPECT_EQ(registry->declarations()->size(), 1);
  registry->Expire(kDeclaredAt + 10min);
  registry->Declare(std::array{Shared(Deploy())});
  EXPECT_EQ(registry->declarations()->size(), 0);
}

}  // namespace
}  // namespace sloprobe::slo
