#include "app/import/names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace sloprobe::app {
namespace {

// The target of the first source, or else its problem.
std::string TargetOf(const std::vector<std::string>& sources, bool keep = false) {
  const std::vector<KnownTarget> known = {{"checkout", "https://ann:pw@Shop.test/healthz", "cart"},
                                          {"home", "home.test"},
                                          {"one", "http://api.test/?id=1"},
                                          {"two", "http://api.test/?id=2"},
                                          {"db-ping", "db.test"},
                                          {"db-http", "db.test"},
                                          {"https://adopted.test/?key=#slow"},
                                          {"dev/karpenter"}};
  const NameMatch match = MatchNames(sources, known, keep).front();
  return match.target.empty() ? match.problem : match.target;
}

TEST(MatchNames, ByNameFormerNameOrUrl) {
  EXPECT_EQ(TargetOf({"checkout"}), "checkout");
  EXPECT_EQ(TargetOf({"cart"}), "checkout");
  EXPECT_EQ(TargetOf({"HTTPS://shop.test:443/healthz"}), "checkout");
  EXPECT_EQ(TargetOf({"http://home.test/"}), "home");
  EXPECT_EQ(TargetOf({"api.test?id=2", "api.test?id=1"}), "two");
  EXPECT_EQ(TargetOf({"https://adopted.test?key=secret"}), "https://adopted.test/?key=#slow");
  EXPECT_EQ(TargetOf({"dev/karpenter"}), "dev/karpenter");
}

TEST(MatchNames, ANearMissIsNotAMatch) {
  EXPECT_EQ(TargetOf({"http://shop.test/healthz"}), "it matches no target");
  EXPECT_EQ(TargetOf({"https://shop.test/Healthz"}), "it matches no target");
  EXPECT_EQ(TargetOf({"api.test/?id=3"}), "it matches no target");
  EXPECT_EQ(TargetOf({"Checkout"}), "it matches no target; did you mean \"checkout\"?");
  EXPECT_THAT(TargetOf({"db.test"}, true), testing::HasSubstr("both \"db-http\" and \"db-ping\""));
}

TEST(MatchNames, AKeptNameLosesItsSecretsButNeverJoinsAnother) {
  EXPECT_EQ(TargetOf({"https://ann:pw@new.test/?key=1"}, true), "https://new.test/?key=");
  EXPECT_EQ(TargetOf({"till #2 @ Köln"}, true), "till #2 @ Köln");
  EXPECT_THAT(TargetOf({"new.test/?id=1", "new.test/?id=2"}, true),
              testing::HasSubstr("differs only in a query value"));
}

}  // namespace
}  // namespace sloprobe::app
