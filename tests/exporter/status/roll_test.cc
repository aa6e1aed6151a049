#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <set>
#include <string>

#include "exporter/fleet/awaited_shards.h"
#include "exporter/fleet/roll.h"

namespace sloprobe::exporter {
namespace {

Roll RollOf(std::initializer_list<monitor::Shard> shards,
            const std::set<std::string>& finished_with = {}) {
  Roll roll;
  for (const monitor::Shard& shard : shards) {
    roll.Add({.run = std::to_string(roll.members().size()),
              .shard = shard,
              .handover = {.finished_with = finished_with},
              .address = "a"});
  }
  return roll;
}

TEST(Roll, IsWholeOnlyIfEveryNameHasAProcess) {
  EXPECT_TRUE(RollOf({{0, 2}, {1, 2}, {2, 2}}).absences().complete);
  EXPECT_TRUE(RollOf({{0, 2}, {1, 3}, {2, 3}}).absences().complete);
  EXPECT_TRUE(RollOf({{0, 2}, {1, 2}, {0, 3}}).absences().complete);
  EXPECT_THAT(RollOf({{0, 2}, {1, 3}, {2, 2}}).absences().missing,
              testing::ElementsAre("shard 2 of 3"));
  EXPECT_THAT(RollOf({{1, 2}, {1, 2}}).absences().missing, testing::ElementsAre("shard 0 of 2"));
  EXPECT_FALSE(Roll().absences().complete);
}

TEST(Roll, AMemberThatFailsLaterIsMissingToo) {
  Roll roll = RollOf({{0, 1}, {0, 1}});
  roll.Drop(SharedMember(roll.members().front()), "timed out");
  EXPECT_THAT(roll.absences().missing, testing::ElementsAre("a"));
  EXPECT_TRUE(roll.absences().complete);
  EXPECT_THAT(roll.Notices().at(0).message, testing::HasSubstr("a (timed out)"));
}

TEST(Roll, ARetiringShardWaitsForEveryShardAtTheNewCount) {
  const Member retiring = {.run = "last", .shard = {2, 2}};
  const std::set<std::string> done = {retiring.holding()};
  EXPECT_TRUE(RollOf({{0, 2}, {1, 2}, {2, 3}}, done).HasTakenOverFrom(retiring));
  EXPECT_FALSE(RollOf({{0, 2}, {1, 3}}, done).HasTakenOverFrom(retiring));
  EXPECT_FALSE(RollOf({{0, 2}, {1, 2}}, {"earlier/0"}).HasTakenOverFrom(retiring));
}

TEST(Roll, WhatIsOnlyInAPeersMemoryHasNotBeenTakenOver) {
  const Member retiring = {.run = "last", .shard = {1, 1}};
  Roll roll;
  roll.Add({.run = "a", .has_disk = false, .handover = {.finished_with = {retiring.holding()}}});
  EXPECT_FALSE(roll.HasTakenOverFrom(retiring));
  EXPECT_TRUE(roll.HasTakenOverFrom({.run = "last", .shard = {1, 1}, .has_disk = false}));
}

TEST(Roll, OneReplicaThatHasReadKubernetesIsEnough) {
  Roll roll = RollOf({{0, 2}});
  roll.Add({.run = "starting", .shard = {1, 2}, .lacks_targets = true});
  EXPECT_TRUE(roll.LacksTargets());
  roll.Add({.run = "running", .shard = {1, 2}});
  EXPECT_FALSE(roll.LacksTargets());
}

TEST(Roll, AMissingShardDuringARolloutIsExplained) {
  EXPECT_THAT(RollOf({{0, 2}, {1, 3}}).Notices().at(0).message,
              testing::HasSubstr("differ in --shard.count"));
  EXPECT_THAT(RollOf({{0, 2}}).Notices().at(0).message, testing::EndsWith("are incomplete."));
}

TEST(AwaitedShards, TheLargerCountStaysStoredUntilAllAreHeardOrAnHourHasPassed) {
  const WallTime start;
  slo::SeriesRegistry registry;
  registry.NoteShardCount(4);
  AwaitedShards awaited(registry, {0, 2}, true, start);
  awaited.TickOff(RollOf({{2, 2}, {3, 4}}));
  EXPECT_FALSE(awaited.GiveUpIfOverdue(start + std::chrono::hours(1)));
  EXPECT_THAT(awaited.indexes(), testing::ElementsAre(3));
  EXPECT_EQ(registry.shard_count(), 4);
  EXPECT_TRUE(awaited.GiveUpIfOverdue(start + std::chrono::minutes(61)));
  EXPECT_THAT(awaited.indexes(), testing::IsEmpty());
  EXPECT_EQ(registry.shard_count(), 2);
}

TEST(AwaitedShards, AReplicaThatHasCaughtUpStandsInForAShardThatIsGone) {
  slo::SeriesRegistry registry;
  registry.NoteShardCount(2);
  AwaitedShards awaited(registry, {0, 1}, true, WallTime());
  Roll roll = RollOf({{0, 1}});
  awaited.TickOff(roll);
  EXPECT_THAT(awaited.indexes(), testing::ElementsAre(1));
  roll.Add({.run = "ahead", .handover = {.caught_up = true}});
  awaited.TickOff(roll);
  EXPECT_THAT(awaited.indexes(), testing::IsEmpty());
}

}  // namespace
}  // namespace sloprobe::exporter
