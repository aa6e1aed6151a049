#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "slo/attainment.h"
#include "slo/event_ledger.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::slo {
namespace {

using namespace std::chrono_literals;

const WallTime kFirstMinute = std::chrono::floor<std::chrono::days>(SimulatedClock::kStart);

MinuteCount EventsAt(int64_t minute, int64_t total, int64_t bad = 0) {
  return {kFirstMinute + minute * kMinute, total * Amount::kOneEvent, bad * Amount::kOneEvent};
}

EventLedger EventLedgerOf(const std::vector<MinuteCount>& minutes) {
  EventLedger ledger;
  ledger.Overwrite(minutes);
  return ledger;
}

void ExpectSameAs(const std::map<WallTime, MinuteCount>& plain, const EventLedger& ledger,
                  TimeRange range) {
  int64_t total = 0;
  int64_t bad = 0;
  std::vector<MinuteCount> inside;
  for (const auto& [minute, count] : plain) {
    if (!range.Contains(minute)) continue;
    total += count.total;
    bad += count.bad;
    inside.push_back(count);
  }
  EXPECT_EQ(ledger.Weigh(range).total().count(), total);
  EXPECT_EQ(ledger.Weigh(range).bad.count(), bad);
  EXPECT_EQ(ledger.Covered(range), std::ssize(inside) * kMinute);
  EXPECT_EQ(ledger.Minutes(range), inside);
  const auto next = plain.lower_bound(range.from);
  EXPECT_EQ(ledger.FirstFrom(range.from),
            next == plain.end() ? std::nullopt : std::optional(next->second.span()));
  EXPECT_EQ(ledger.LastBefore(range.from),
            next == plain.begin() ? std::nullopt : std::optional(std::prev(next)->second.span()));
}

TEST(EventLedger, AgreesWithAPlainListThroughCorrectionsAndPruning) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): it must repeat.
  const auto below = [&](int64_t limit) {
    return std::uniform_int_distribution<int64_t>(0, limit - 1)(random);
  };
  const auto any_time = [&] { return kFirstMinute + Millis(below(1600 * int64_t{60'000})); };
  EventLedger ledger;
  std::map<WallTime, MinuteCount> plain;
  for (int round = 0; round < 120; ++round) {
    std::vector<MinuteCount> minutes;
    for (int64_t minute = below(1200), left = below(300); left > 0;
         --left, minute += below(20) == 0 ? 30 : 1)
      minutes.push_back(
          {kFirstMinute + minute * kMinute, below(1'000'000), below(3) * (below(9000) - 500)});
    ledger.Overwrite(minutes);
    for (const MinuteCount& count : minutes) plain[count.minute] = count;
    if (round % 10 == 9) {
      const WallTime horizon = any_time();
      ledger.Prune(horizon);
      plain.erase(plain.begin(), plain.lower_bound(horizon));
    }
    ExpectSameAs(plain, ledger, {any_time(), any_time()});
    ExpectSameAs(plain, round % 20 == 0 ? ledger.ForManyQuestions() : ledger, kAllTime);
  }
}

TEST(EventLedger, TakesAboutTwoBytesForAMinute) {
  std::vector<MinuteCount> minutes;
  minutes.reserve(1000);
  for (int minute = 0; minute < 1000; ++minute)
    minutes.push_back(EventsAt(minute, 60'000 + minute * 37 % 500));
  EXPECT_LE(PackMinutes(minutes).size(), 2020);
  EXPECT_EQ(UnpackMinutes(PackMinutes(minutes)), minutes);
}

TEST(EventLedger, RefusesBytesThatAreCutOrOutOfOrder) {
  const std::string packed = PackMinutes(std::vector{EventsAt(5, 9, 1), EventsAt(6, 700, 300)});
  for (size_t size = 1; size < packed.size(); ++size)
    EXPECT_FALSE(UnpackMinutes(packed.substr(0, size)));
  EXPECT_FALSE(UnpackMinutes(packed + packed));
}

TEST(EventLedger, ItsBudgetIsAShareOfItsEvents) {
  const EventLedger ledger =
      EventLedgerOf({EventsAt(0, 4000, 1), EventsAt(1, 0), EventsAt(3, 6000, 4)});
  const Attainment figures =
      Attain({ledger, {}}, {999'000'000}, Period::Of({kFirstMinute, kFirstMinute + 4min}));
  EXPECT_EQ(figures.availability, 0.9995);
  EXPECT_EQ(figures.budget_remaining, 0.5);
  EXPECT_EQ(figures.coverage, 0.75);
  EXPECT_EQ(BudgetInEvents(figures, Counting::kExact), 10);
  EXPECT_EQ(BudgetInEvents(figures, Counting::kRatio), std::nullopt);
}

TEST(EventLedger, TheMinuteUnderWayIsNotMissing) {
  const EventLedger ledger = EventLedgerOf({EventsAt(0, 1), EventsAt(1, 1), EventsAt(2, 1)});
  const auto coverage_at = [&](Millis elapsed) {
    return Attain({ledger, {}}, {}, Period::Of({kFirstMinute, kFirstMinute + elapsed})).coverage;
  };
  EXPECT_EQ(coverage_at(4min + 10s), 1);
  EXPECT_EQ(coverage_at(12min), 0.25);
}

TEST(EventLedger, RequestsInFlightAreNoErrorsOnceTheyEnd) {
  const EventLedger ledger = EventLedgerOf({EventsAt(0, 100, 5), EventsAt(1, 100, -5)});
  const LedgerView view(ledger, {});
  EXPECT_EQ(Availability(view.Weigh(kAllTime)), 1);
  EXPECT_EQ(Availability(view.Weigh(Instant(kFirstMinute + 1min))), 1);
}

TEST(EventLedger, TheEventsOfAGapInScrapingAreNotTakenTwice) {
  const std::vector steady = {EventsAt(0, 10), EventsAt(1, 10), EventsAt(2, 10), EventsAt(3, 10),
                              EventsAt(4, 10)};
  const std::vector lumped = {EventsAt(0, 10), EventsAt(3, 30), EventsAt(4, 10)};
  EventLedger own = EventLedgerOf(lumped);
  own.Overwrite(own.GainFrom(EventLedgerOf(steady)));
  EXPECT_EQ(own.Minutes(), steady);

  own = EventLedgerOf({steady.begin(), steady.begin() + 3});
  own.Overwrite(own.GainFrom(EventLedgerOf(lumped)));
  EXPECT_EQ(own.Weigh(kAllTime).total().events(), 30);
  EXPECT_THAT(own.GainFrom(EventLedgerOf(lumped)), testing::IsEmpty());
}

TEST(EventLedger, NorAreThoseOfATargetThatIsScrapedAMinuteLater) {
  std::vector<MinuteCount> steady(7);
  for (size_t minute = 0; minute < steady.size(); ++minute)
    steady[minute] = EventsAt(static_cast<int64_t>(minute), 10);
  const std::vector lumped = {EventsAt(0, 10), EventsAt(3, 15), EventsAt(4, 25), EventsAt(5, 10),
                              EventsAt(6, 10)};
  EventLedger own = EventLedgerOf(lumped);
  own.Overwrite(own.GainFrom(EventLedgerOf(steady)));
  EXPECT_EQ(own.Minutes(), steady);

  for (const int known : {2, 3, 4}) {
    own = EventLedgerOf({steady.begin(), steady.begin() + known});
    EXPECT_THAT(own.GainFrom(EventLedgerOf(lumped)), testing::ElementsAre(steady[5], steady[6]));
  }
}

TEST(EventLedger, GapsCloseTogetherGainEachMinuteOnce) {
  const std::vector whole = {EventsAt(0, 1), EventsAt(1, 2), EventsAt(2, 3), EventsAt(3, 4)};
  EXPECT_EQ(EventLedgerOf({whole[1], whole[3]}).GainFrom(EventLedgerOf(whole)), whole);
}

}  // namespace

}  // namespace sloprobe::slo
