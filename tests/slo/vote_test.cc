#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/replicas/vote.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

constexpr WallTime kPollsOpen = std::chrono::sys_days(std::chrono::year(2026) / 11 / 1);

// A letter for each ten seconds: '+' good, '-' bad, 'z' idle, ' ' unknown.
Ballot BallotOf(std::string_view letters, Millis offset = 0s) {
  TimeLedger ledger;
  WallTime time = kPollsOpen + offset;
  for (const char letter : letters) {
    VerdictRun run = {std::exchange(time, time + 10s), 10s, 1, letter == '+'};
    if (letter == 'z') run.idle = IdleCause::kScaledToZero;
    if (letter != ' ') ledger.Append(run);
  }
  return {ledger.Runs()};
}

const VerdictRun* RunAt(const std::vector<VerdictRun>& runs, WallTime time) {
  const auto run = std::ranges::find_if(
      runs, [time](const VerdictRun& each) { return each.start <= time && time < each.end(); });
  return run == runs.end() ? nullptr : &*run;
}

TEST(Vote, EachQuorumCountsOnlyTheStoresThatHaveAVerdict) {
  const std::vector ballots = {BallotOf("+-----  z"), BallotOf("++--+  zz"), BallotOf("+++-   +z")};
  EXPECT_EQ(Vote(ballots, Quorum::kAny).ledger.Runs(), BallotOf("+----- +z").runs);
  EXPECT_EQ(Vote(ballots, Quorum::kMajority).ledger.Runs(), BallotOf("++--+- +z").runs);
  EXPECT_EQ(Vote(ballots, Quorum::kAll).ledger.Runs(), BallotOf("+++-+- +z").runs);
  EXPECT_THAT(Vote(ballots, Quorum::kAll).disputed,
              testing::ElementsAre(TimeRange{kPollsOpen + 10s, kPollsOpen + 30s},
                                   TimeRange{kPollsOpen + 40s, kPollsOpen + 50s}));
}

TEST(Vote, ACopyIsNoSecondWitnessButSpeaksWhereNobodyElseDoes) {
  const std::array copied = {kAllTime};
  Ballot copy = BallotOf("--");
  copy.copied = copied;
  const std::vector ballots = {BallotOf("-"), BallotOf("+"), copy};
  EXPECT_EQ(Vote(ballots, Quorum::kMajority).ledger.Runs(), BallotOf("+-").runs);
}

TEST(Vote, ShiftedGridsMakeNoMoreFailuresThanEachStoreSaw) {
  const std::vector ballots = {BallotOf("++--++"), BallotOf("++--++", 4s)};
  const Weights weights = Vote(ballots, Quorum::kAny).ledger.Weigh(kAllTime);
  EXPECT_EQ(weights.bad, Amount(24s));
  EXPECT_EQ(weights.failures, 2);
}

void ExpectEachMomentDecided(const std::vector<Ballot>& ballots, Quorum quorum) {
  const VoteResult result = Vote(ballots, quorum);
  const std::vector<VerdictRun> runs = result.ledger.Runs();
  std::vector<WallTime> moments;
  for (const Ballot& ballot : ballots) {
    for (const VerdictRun& run : ballot.runs)
      moments.insert(moments.end(), {run.start - 1ms, run.start, run.end() - 1ms, run.end()});
  }
  for (const WallTime time : moments) {
    int good = 0;
    int bad = 0;
    for (const Ballot& ballot : ballots) {
      if (const VerdictRun* run = RunAt(ballot.runs, time); run != nullptr && !run->idle)
        ++(run->good ? good : bad);
    }
    const VerdictRun* decided = RunAt(runs, time);
    ASSERT_EQ(decided != nullptr && !decided->idle, good + bad > 0);
    ASSERT_EQ(Overlapping(result.disputed, Instant(time)).empty(), good == 0 || bad == 0);
    if (good + bad == 0) continue;
    const std::array is_bad = {bad > 0, bad > good, good == 0};  // By Quorum.
    ASSERT_EQ(decided->good, !is_bad.at(static_cast<size_t>(quorum)));
  }
}

TEST(Vote, RandomStoresGiveEachMomentItsQuorumInAnyOrder) {
  for (uint64_t seed = 0; seed < 15; ++seed) {
    Dice dice(seed);
    std::vector<Ballot> ballots;
    for (int store = 0; store < 3; ++store) {
      TimeLedger ledger;
      for (const VerdictRun& probe : RandomProbes(dice, kPollsOpen, 150)) ledger.Append(probe);
      ballots.push_back({ledger.Runs()});
    }
    const auto quorum = static_cast<Quorum>(seed % 3);
    ExpectEachMomentDecided(ballots, quorum);
    const std::vector shuffled = {ballots[2], ballots[0], ballots[1]};
    EXPECT_EQ(Vote(shuffled, quorum).ledger.Runs(), Vote(ballots, quorum).ledger.Runs());
    EXPECT_EQ(Vote(std::vector{ballots[0], ballots[0]}, quorum).ledger.Runs(), ballots[0].runs);
  }
}

}  // namespace
}  // namespace sloprobe::slo
