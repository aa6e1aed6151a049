#include "prober/stall_meter.h"

#include <gtest/gtest.h>

#include "tests/support/simulated_loop.h"

namespace sloprobe::prober {
namespace {

using std::chrono::seconds;

struct StallMeterTest : testing::Test {
  static constexpr Duration kTimeout = seconds(16);  // One beat a second.

  SteadyTime Enter(Duration timeout = kTimeout) {
    meter.Enter(timeout);
    return clock.Steady();
  }

  SimulatedClock clock;
  SimulatedLoop loop{clock};
  StallMeter meter{loop, clock};
};

TEST_F(StallMeterTest, WaitingIsNoStall) {
  const SteadyTime start = Enter();
  loop.RunFor(kTimeout);
  EXPECT_EQ(meter.LongestSince(start), Duration::zero());
}

TEST_F(StallMeterTest, SeesAStallBeforeAndAfterTheHeartbeatDoes) {
  const SteadyTime start = Enter();
  clock.Advance(seconds(10));
  EXPECT_EQ(meter.LongestSince(start), seconds(9));
  loop.RunFor(seconds(3));
  EXPECT_EQ(meter.LongestSince(start), seconds(9));
}

TEST_F(StallMeterTest, ShortStallsDoNotAddUp) {
  const SteadyTime start = Enter();
  for (int stall = 0; stall < 5; ++stall) {
    clock.Advance(seconds(3));
    loop.RunFor({});
  }
  EXPECT_EQ(meter.LongestSince(start), seconds(2));
}

TEST_F(StallMeterTest, AStallBeforeAProbeIsNotItsOwn) {
  const SteadyTime first = Enter();
  clock.Advance(seconds(10));
  const SteadyTime second = Enter();
  loop.RunFor({});
  clock.Advance(seconds(3));
  loop.RunFor({});
  EXPECT_EQ(meter.LongestSince(first), seconds(9));
  EXPECT_EQ(meter.LongestSince(second), seconds(2));
}

TEST_F(StallMeterTest, TheShortestTimeoutSetsThePace) {
  Enter();
  const SteadyTime start = Enter(Millis(160));
  clock.Advance(Millis(100));
  EXPECT_EQ(meter.LongestSince(start), Millis(90));
}

TEST_F(StallMeterTest, IdleTimeIsNoStall) {
  Enter();
  meter.Leave();
  clock.Advance(seconds(100));
  const SteadyTime start = Enter();
  loop.RunFor(seconds(2));
  EXPECT_EQ(meter.LongestSince(start), Duration::zero());
}

}  // namespace
}  // namespace sloprobe::prober
