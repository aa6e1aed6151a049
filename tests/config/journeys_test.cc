#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(JourneyKeysTest, MaskingHidesValuesAndKeepsTheSteps) {
  const auto config = Loaded(R"(
targets:
  - url: shop.test
    journey:
      variables: {term: hunter2}
      steps:
        - name: login
          url: /login?key=hunter2
          http: {method: POST, body: "hunter2 ${term}", headers: {X-Key: hunter2}}
          capture: {token: {json: body.token}}
        - {name: search, url: "https://ann:hunter2@api.test/find/${token}"}
)");
  const auto masked = AllOf(Not(HasSubstr("hunter2")), HasSubstr("name: login"),
                            HasSubstr("body.token"), HasSubstr("api.test/find/${token}"));
  EXPECT_THAT(config->masked_yaml, masked);
  EXPECT_THAT(config->targets[0]->module->masked_yaml, masked);
}

}  // namespace
}  // namespace sloprobe::config
