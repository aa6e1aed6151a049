#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "monitor/requests/counter.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;

constexpr WallTime kNoon(12h);

// Each point is seconds after noon, and a value.
prober::TimeSeries Sampled(Labels labels, const std::vector<std::pair<int, double>>& points) {
  prober::TimeSeries series = {std::move(labels)};
  series.points.reserve(points.size());
  for (const auto& [second, value] : points)
    series.points.push_back({kNoon + std::chrono::seconds(second), value});
  return series;
}

// Unknown minutes are -1.
std::vector<double> RisesOf(std::vector<prober::TimeSeries> series, int minutes) {
  MinuteSums sums({kNoon, kNoon + std::chrono::minutes(minutes)});
  for (const Counter& counter :
       JoinReplicas(std::move(series), std::vector<std::string>{"replica"})) {
    sums.AddRises(counter, 1);
    sums.NoteKnown(counter);
  }
  std::vector<double> rises(sums.size());
  for (size_t minute = 0; minute < sums.size(); ++minute)
    rises[minute] = sums.known(minute) ? sums.events(minute) : -1;
  return rises;
}

TEST(Counter, ASampleCountsInTheMinuteThatItEndsOrFallsIn) {
  EXPECT_THAT(RisesOf({Sampled({}, {{0, 100}, {30, 101}, {60, 103}, {61, 110}})}, 3),
              testing::ElementsAre(3, 7, -1));
}

TEST(Counter, AFallIsAResetAndAStalenessMarkerIsNothing) {
  EXPECT_THAT(RisesOf({Sampled({}, {{0, 100}, {20, 105}, {30, NAN}, {40, 4}, {50, 6}})}, 1),
              testing::ElementsAre(11));
}

TEST(Counter, ALongGapIsUnknownButLosesNoEvent) {
  EXPECT_THAT(RisesOf({Sampled({}, {{0, 1}, {150, 3}, {570, 50}})}, 10),
              testing::ElementsAre(0, 0, 2, -1, -1, -1, -1, -1, -1, 47));
}

TEST(Counter, AReplicaStandsInAndNeverAddsOrResets) {
  const auto first = Sampled({{"replica", "a"}}, {{0, 10}, {30, 20}, {240, 90}});
  const auto second =
      Sampled({{"replica", "b"}}, {{1, 9}, {31, 19}, {110, 40}, {170, 60}, {239, 91}});
  EXPECT_THAT(RisesOf({second, first}, 4), testing::ElementsAre(10, 20, 20, 30));
}

bool BeganAtZero(std::vector<prober::TimeSeries> log) {
  const Labels labels = {{"job", "cart"}, {"instance", "a"}};
  for (prober::TimeSeries& series : log) series.labels.insert(labels.begin(), labels.end());
  return ScrapeLog(std::move(log)).BeganAtZero({.labels = labels, .first_seen = kNoon});
}

TEST(Counter, ItsFirstSampleCountsOnlyIfItIsKnownToBeNew) {
  const Labels up = {{"__name__", "up"}};
  const Labels start = {{"__name__", "process_start_time_seconds"}};
  EXPECT_TRUE(BeganAtZero({Sampled(up, {{-15, 1}, {0, 1}})}));
  EXPECT_FALSE(BeganAtZero({Sampled(up, {{-15, 0}, {0, 1}})}));
  EXPECT_FALSE(BeganAtZero({Sampled(up, {{-400, 1}, {0, 1}})}));
  EXPECT_FALSE(BeganAtZero({Sampled({{"__name__", "up"}, {"instance", "b"}}, {{-15, 1}, {0, 1}})}));
  EXPECT_TRUE(BeganAtZero({Sampled(start, {{0, ToUnixSeconds(kNoon - 20s)}})}));
  EXPECT_FALSE(BeganAtZero({Sampled(start, {{0, ToUnixSeconds(kNoon - 1h)}})}));
  // A target that was given a new label has new series with old values.
  EXPECT_FALSE(BeganAtZero(
      {Sampled(up, {{-15, 1}}), Sampled({{"__name__", "up"}, {"zone", "b"}}, {{0, 1}})}));
}

}  // namespace

}  // namespace sloprobe::monitor
