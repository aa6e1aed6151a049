#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>

#include "slo/derived/compose.h"
#include "slo/derived/lineage.h"
#include "slo/store/rules_codec.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Relative ProbedRelative(std::string name, Labels labels = {}, Dependency dependency = {}) {
  Relative relative = {std::move(name), RulesOf({}, 10s, {}, std::move(labels))};
  if (!dependency.parents.empty())
    relative.rules.dependency = std::make_shared<Dependency>(std::move(dependency));
  return relative;
}

Relative Over(Relative relative, Composition composition) {
  relative.rules.composition = std::make_shared<Composition>(std::move(composition));
  return relative;
}

std::vector<std::string> NamesOfRelatives(const std::vector<const Relative*>& relatives) {
  std::vector<std::string> names;
  std::ranges::transform(relatives, std::back_inserter(names), &Relative::name);
  return names;
}

TEST(LineageTest, LabelsChooseCompositesButNoneThatTheChooserIsAPartOf) {
  const Labels shop = {{"team", "shop"}};
  const Lineage lineage({ProbedRelative("cart", shop), ProbedRelative("other"),
                         Over(ProbedRelative("pair", shop), {.names = {"cart", "other"}}),
                         Over(ProbedRelative("all", shop), {.labels = shop}),
                         Over(ProbedRelative("any", shop), {.labels = shop}),
                         Over(ProbedRelative("top", shop), {.names = {"all", "any"}})},
                        true);
  EXPECT_THAT(NamesOfRelatives(lineage.Find("all")->members), ElementsAre("cart", "pair"));
  EXPECT_THAT(NamesOfRelatives(lineage.Find("any")->members), ElementsAre("cart", "pair"));
  EXPECT_THAT(lineage.faults(), IsEmpty());
}

TEST(LineageTest, TheParentOfDefaultsIsNoParentOfWhatItRestsOn) {
  const Dependency usual = {.parents = {"dns"}, .inherited = true};
  const Lineage lineage({ProbedRelative("cart", {}, usual), ProbedRelative("dns-1", {}, usual),
                         Over(ProbedRelative("dns", {}, usual), {.names = {"dns-1"}})},
                        true);
  EXPECT_THAT(NamesOfRelatives(lineage.Find("cart")->parents), ElementsAre("dns"));
  EXPECT_THAT(lineage.Find("dns-1")->parents, IsEmpty());
  EXPECT_THAT(lineage.Find("dns")->parents, IsEmpty());
  EXPECT_THAT(lineage.faults(), IsEmpty());
}

TEST(LineageTest, OneLinkOfACycleIsLeftOutSoThatSomethingPages) {
  const Lineage lineage({ProbedRelative("a", {}, {{"b"}}), ProbedRelative("b", {}, {{"a"}})}, true);
  EXPECT_THAT(NamesOfRelatives(lineage.Find("a")->parents), ElementsAre("b"));
  EXPECT_THAT(lineage.Find("b")->parents, IsEmpty());
  ASSERT_EQ(lineage.faults().size(), 1);
  EXPECT_EQ(lineage.faults()[0].Text(), R"(this is a cycle: "b" rests on "a" rests on "b")");
}

TEST(LineageTest, AChainIsCutAtItsLimitFromWhicheverEndItIsFollowed) {
  for (const int step : {1, -1}) {
    for (const int links : {16, 17, 20'000}) {
      std::vector<Relative> chain;
      chain.reserve(links);
      for (int i = 0; i < links; ++i)
        chain.push_back(ProbedRelative(std::to_string(500'000 + i), {},
                                       {{std::to_string(500'000 + i + step)}}));
      EXPECT_EQ(Lineage(std::move(chain), true).faults().empty(), links == 16)
          << links << " by " << step;
    }
  }
}

TEST(LineageTest, TooFewMembersByLabelAreNeitherGoodNorBadUnlessTheySettleIt) {
  const Relative quorum =
      Over(ProbedRelative("q"),
           {.rule = Composition::Rule::kAtLeast, .at_least = 2, .labels = {{"a", "b"}}});
  EXPECT_EQ(Decide(quorum, {1, 0, 0, 0, 2}), MemberState::kUnknown);
  EXPECT_EQ(Decide(quorum, {0, 1, 0, 0, 2}), MemberState::kDown);
  EXPECT_EQ(Decide(quorum, {1, 0, 0, 2, 0}), MemberState::kUp);
  EXPECT_EQ(Decide(quorum, {}), MemberState::kUnknown);
}

TEST(LineageTest, LinksPassBetweenProcessesWhole) {
  const Rules rules = Over(ProbedRelative("q", {}, {{"a", "b"}, true, true}),
                           {Composition::Rule::kAtLeast, 2, {"c", "d"}, {{"e", "f"}}, 5s})
                          .rules;
  bool sound = true;
  const Rules read = ReadRules({EncodeRules(rules), sound});
  ASSERT_TRUE(sound);
  EXPECT_EQ(*read.dependency, *rules.dependency);
  EXPECT_EQ(*read.composition, *rules.composition);
}

}  // namespace

}  // namespace sloprobe::slo
