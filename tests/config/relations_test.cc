#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kTwoTargets =
    "targets: [{name: cart, url: a.test, labels: {role: shop}}, {name: login, url: b.test}]\n";

TEST(RelationKeysTest, ACompositeTakesFromDefaultsOnlyWhatItCanUse) {
  const auto config = Loaded(std::string(kTwoTargets) + R"(
defaults: {interval: 1m, labels: {env: prod}, startup_grace: 1m, slo: {objective: 99, latency: 1s}, depends_on: {targets: login, excuse: true}}
composites: [{name: shop, at_least: 1, of: [" login", cart], runbook: "https://wiki.test/shop"}]
)");
  const auto& [rules, runbook] = config->composites.at("shop");
  EXPECT_EQ(*rules.composition,
            (slo::Composition{slo::Composition::Rule::kAtLeast, 1, {"cart", "login"}}));
  EXPECT_EQ(*rules.policy, (slo::Policy{.objective = {990'000'000}}));
  EXPECT_EQ(rules.labels, (Labels{{"env", "prod"}}));
  EXPECT_EQ(*rules.dependency, (slo::Dependency{{"login"}, false, true}));
  EXPECT_EQ(runbook, "https://wiki.test/shop");
  EXPECT_EQ(*config->targets[0]->dependency, (slo::Dependency{{"login"}, true, true}));
  EXPECT_EQ(config->targets[1]->dependency, nullptr);
}

TEST(RelationKeysTest, EachMistakeInACompositeHasOneError) {
  ExpectRefusals(
      std::string(kTwoTargets) + "composites:\n- ", "",
      {
          {"{all_of: [cart]}", ":3: name: "},
          {"{name: ' ', all_of: [cart]}", ":3: name: is required"},
          {"{name: x}", "needs all_of, any_of, or at_least and of"},
          {"{name: x, all_of: []}", "needs members"},
          {"{name: x, any_of: }", "needs members"},
          {"{name: x, at_least: 1}", "needs members"},
          {"{name: x, of: [cart]}", "goes with at_least"},
          {"{name: x, all_of: {labels: {}}}", "needs labels"},
          {"{name: x, all_of: [cart, cart]}", R"("cart" is listed twice)"},
          {"{name: x, all_of: [crat]}",
           R"(no target or composite is named "crat"; did you mean "cart"?)"},
          {"{name: x, all_of: [\"shop-*\"]}", "no wildcards"},
          {"{name: x, all_of: [x]}", R"(this is a cycle: "x" rests on "x")"},
          {"{name: x, at_least: 3, of: [cart, login]}",
           ":3: at_least: 3 is more than its 2 members"},
          {"{name: x, at_least: 0, of: [cart]}", "at_least"},
          {"{name: x, at_least: 2, of: {labels: {role: shop}}}", "these labels choose only 1"},
          {"{name: cart, all_of: [login]}", "also a target's name"},
          {"{name: x, all_of: [cart]}\n- {name: x, all_of: [cart]}",
           "also the name of the composite at sloprobe.yml:3"},
          {"{name: x, all_of: [cart], slo: {latency: 1s}}", "has no latency"},
          {"{name: x, all_of: [cart], labels: {member: a}}", "have the label member"},
          {"{name: x, all_of: [cart], timeout: 1s}", "timeout"},
      });
}

TEST(RelationKeysTest, EachMistakeInADependencyHasOneError) {
  ExpectRefusals(
      "composites: [{name: shop, all_of: [cart]}]\ntargets:\n- {name: dns, url: b.test}\n- {name: "
      "cart, url: a.test, depends_on: ",
      "}",
      {
          {"[dsn]", R"(:4: depends_on: no target or composite is named "dsn")"},
          {"{targets: [nobody]}", R"(named "nobody")"},
          {"cart", R"(this is a cycle: "cart" rests on "cart")"},
          {"[shop]", "this is a cycle"},
          {"{excuse: true}", "needs targets"},
          {"{targets: [dns], excuse: perhaps}", "excuse"},
      });
}

TEST(RelationKeysTest, ANameThatDiscoveryMayBringIsOnlyAWarning) {
  const std::string discovering = std::string(kTwoTargets) + "kubernetes: {discover: true}\n";
  EXPECT_THAT(Loaded(discovering + "composites: [{name: x, all_of: [shop/web]}]")->warnings,
              ElementsAre(HasSubstr(R"(sloprobe.yml:3: all_of: "shop/web" is not in this file)")));
  EXPECT_THAT(ErrorsOf(discovering + "composites: [{name: x, all_of: [web]}]"),
              HasSubstr("NAMESPACE/SERVICE"));
}

TEST(RelationKeysTest, AMemberSoSlowThatOneProbeTakesTheCompositeDownIsAWarning) {
  const auto warnings_with = [](std::string_view interval, std::string_view keys) {
    return Loaded(
               fmt::format(
                   "targets: [{{name: a, url: a.test}}, {{name: b, url: b.test, interval: {}}}]\n"
                   "defaults: {{interval: 1s}}\n"
                   "composites: [{{name: x, all_of: [a, b]{}}}]",
                   interval, keys))
        ->warnings;
  };
  EXPECT_THAT(warnings_with("3s", ""), ElementsAre(HasSubstr(R"(is 3 failures of "x")")));
  EXPECT_THAT(warnings_with("2s", ""), ElementsAre());
  EXPECT_THAT(warnings_with("3s", ", interval: 1s"), ElementsAre());
}

TEST(RelationKeysTest, ACompositeIsNotSuggestedAsItsOwnMember) {
  EXPECT_THAT(ErrorsOf(std::string(kTwoTargets) + "composites: [{name: shop, all_of: [shops]}]"),
              testing::EndsWith(R"(is named "shops")"));
}

TEST(RelationKeysTest, NestingAndMembersHaveTheirLimits) {
  std::string nested = std::string(kTwoTargets) + "composites:\n- {name: c1, all_of: [cart]}\n";
  for (int depth = 2; depth <= 16; ++depth)
    nested += fmt::format("- {{name: c{}, all_of: [c{}]}}\n", depth, depth - 1);
  EXPECT_EQ(Loaded(nested)->composites.size(), 16);
  EXPECT_THAT(ErrorsOf(nested + "- {name: c17, all_of: [c16]}"),
              HasSubstr("a chain of more than 16"));

  std::string wide = "target_files: [none]\ncomposites: [{name: x, all_of: [m0";
  for (int member = 1; member < 10'000; ++member) wide += fmt::format(", m{}", member);
  EXPECT_EQ(Loaded(wide + "]}]")->composites.at("x").rules.composition->names.size(), 10'000);
  EXPECT_THAT(ErrorsOf(wide + ", last]}]"), HasSubstr("holds more than 10000 names"));
}

}  // namespace

}  // namespace sloprobe::config
