#include "app/capacity.h"

#include <gtest/gtest.h>

namespace sloprobe::app {
namespace {

TEST(Capacity, NeverPlansMoreDescriptorsThanThereAre) {
  for (const size_t descriptors : {128, 256, 1024, 65'536, 1'048'576}) {
    const Capacity plan = PlanCapacity({descriptors, 2, std::nullopt}, {});
    const auto [scheduled, suspect, on_demand] = plan.max_in_flight;
    EXPECT_LT(scheduled + suspect + on_demand + plan.web_connections + plan.health_connections,
              descriptors);
    EXPECT_GT(on_demand, 0);
    EXPECT_GT(plan.web_connections, on_demand);
  }
}

TEST(Capacity, ThreadsFollowTheCpuQuota) {
  EXPECT_EQ(PlanCapacity({1024, 64, 0.1}, {}).probe_threads, 1);
  EXPECT_EQ(PlanCapacity({1024, 64, 7.5}, {}).probe_threads, 8);
  EXPECT_EQ(PlanCapacity({1024, 2, 7.5}, {}).probe_threads, 2);
  EXPECT_EQ(PlanCapacity({1024, 64, std::nullopt}, {}).probe_threads, 4);
  EXPECT_EQ(PlanCapacity({1024, 64, 0.1}, {.threads = 3}).probe_threads, 3);
}

TEST(Capacity, ReadsBothCgroupVersions) {
  EXPECT_EQ(ParseCpuQuota("150000 100000\n"), 1.5);
  EXPECT_EQ(ParseCpuQuota("max 100000\n"), std::nullopt);
  EXPECT_EQ(ParseCpuQuota("-1 100000"), std::nullopt);
  EXPECT_EQ(ParseCpuQuota(""), std::nullopt);
}

}  // namespace
}  // namespace sloprobe::app
