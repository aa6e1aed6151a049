// The time that a history excludes by itself: idle time and announced maintenance.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "slo/history.h"
#include "slo/store/change_codec.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

class IdleTest : public testing::Test {
 protected:
  IdleTest() {
    const Rules rules = RulesOf({.latency = LatencyObjective{250ms, {990'000'000}}});
    history.Configure(rules, start);
    other.Configure(rules, start);
  }

  Tally Counted(Indicator indicator = Indicator::kAvailability) const {
    return history.Count(indicator, {start, std::max(target.next, peer.next)});
  }
  AppliedMaintenance Listed(const char* reason, Millis from, Millis to) const {
    return {reason, {start + from, start + to}};
  }
  std::vector<AppliedMaintenance> Announced(Millis from, Millis to) const {
    return {Listed("sloprobe.io/maintenance-until", from, to)};
  }

  History history{"t"};
  History other{"t"};
  SimulatedTarget target{history};
  SimulatedTarget peer{other};
  const WallTime start = target.next;
};

TEST_F(IdleTest, CountsAsExcludedForBothSlos) {
  target.ProbeFor(1min, true);
  target.IdleFor(1h);
  target.IdleFor(20s, IdleCause::kStarting);
  target.ProbeFor(10s, false);
  for (const Indicator indicator : kTimedIndicators) {
    EXPECT_EQ(Counted(indicator), (Tally{.good = 1min, .bad = 10s, .excluded = 1h + 20s}));
  }
  for (const Figures& figures : history.Read(target.last).slos) {
    EXPECT_EQ(figures.good_total, Amount(1min));
    EXPECT_EQ(figures.bad_total, Amount(10s));
    EXPECT_DOUBLE_EQ(figures.coverage, Coverage(1h + 90s, 30 * kDay));
  }
  EXPECT_THAT(history.Maintenance(kAllTime),
              testing::ElementsAre(Listed("scaled to zero", 1min, 61min),
                                   Listed("starting", 61min, 61min + 20s)));
  EXPECT_THAT(history.Maintenance({start + 65s, start + 95s}),
              testing::ElementsAre(Listed("scaled to zero", 65s, 95s)));
}

TEST_F(IdleTest, CountsOnceInsideMaintenance) {
  history.AnnounceMaintenance(start + 2min, start);
  target.ProbeFor(1min, false);
  target.IdleFor(2min);
  EXPECT_EQ(Counted(), (Tally{.excluded = 3min}));
}

TEST_F(IdleTest, LastsUntilTheNextProbeThoughGapsStayUnknown) {
  EXPECT_EQ(history.idle_until(), std::nullopt);
  EXPECT_EQ(history.last_judged(), std::nullopt);
  target.Probe(true);
  EXPECT_EQ(history.last_judged(), start);
  target.IdleFor(1min);
  for (const Millis later : {0s, 15s, 7200s}) {
    EXPECT_TRUE(history.Read(target.last + later).excluded);
    EXPECT_EQ(history.Read(target.last + later).up, std::nullopt);
  }
  EXPECT_EQ(history.last_judged(), std::nullopt);
  target.next += 1min;
  target.IdleFor(1min);
  target.next += 1h;
  target.IdleFor(1min);
  const WallTime end = target.next;
  target.Probe(true);
  EXPECT_FALSE(history.Read(target.last).excluded);
  EXPECT_EQ(history.idle_until(), end);
  EXPECT_EQ(history.last_judged(), end);
  EXPECT_EQ(Counted(), (Tally{.good = 20s, .excluded = 3min, .unknown = 61min}));
  EXPECT_EQ(history.Maintenance(kAllTime).size(), 2);
}

TEST_F(IdleTest, EndsAnOutageAndHidesItsPage) {
  target.ProbeFor(10min, false);
  ASSERT_TRUE(target.Availability().alert[0]);
  target.IdleFor(kDay);
  EXPECT_FALSE(target.Availability().alert[0]);
  for (const AlertSpan& alert : target.Alerts()) EXPECT_EQ(alert.end, start + 10min);
  target.Probe(true);
  EXPECT_FALSE(target.Availability().alert[0]);
  ASSERT_EQ(target.Outages().size(), 1);
  EXPECT_EQ(target.Outages()[0].end, start + 10min);
}

TEST_F(IdleTest, LiveAndReplayedAlertsAgree) {
  Dice dice(7);
  std::vector<std::pair<WallTime, SloStatus>> seen;
  for (int stretch = 0; stretch < 150; ++stretch) {
    if (dice.Percent(20)) target.next += dice.OneOf<Millis>({3s, 1min, 20min});
    const int64_t kind = dice.Below(3);
    for (int64_t left = dice.Below(50); left > 0; --left) {
      if (kind == 0) target.IdleFor(10s);
      if (kind != 0) target.Probe(kind == 1);
      seen.emplace_back(target.last, history.Read(target.last));
    }
  }
  for (const Indicator indicator : kTimedIndicators) {
    const std::vector<AlertSpan> spans = history.Alerts(indicator, kAllTime, target.last).value();
    ASSERT_GT(spans.size(), 10);
    for (const auto& moment : seen) {
      std::array<bool, 2> replayed{};
      for (const AlertSpan& span : spans) {
        replayed[static_cast<size_t>(span.severity)] |=
            TimeRange{span.start, span.end.value_or(kAllTime.to)}.Contains(moment.first);
      }
      ASSERT_EQ(moment.second.slos[static_cast<size_t>(indicator)].alert, replayed);
    }
  }
}

TEST_F(IdleTest, ExcusesNoVerdictAfterTheClockSteppedBack) {
  target.ProbeFor(10min, false);
  history.RecordIdle(start + 1min, 10s, IdleCause::kScaledToZero);
  EXPECT_TRUE(history.Read(start + 1min).excluded);
  EXPECT_EQ(history.idle_until(), start + 70s);
  EXPECT_EQ(Counted(), (Tally{.bad = 10min}));
}

TEST_F(IdleTest, StaysIdleWhenItIsCutShort) {
  history.RecordIdle(start, 1min, IdleCause::kStarting);
  target.next += 15s;
  target.Probe(true);
  EXPECT_EQ(Counted(), (Tally{.good = 10s, .excluded = 15s}));
}

TEST_F(IdleTest, WritesNoMoreAfterAYearOfCycles) {
  history.Configure(RulesOf({}, 288s), start);
  const auto cycle = [&] {
    target.IdleFor(288s);
    target.IdleFor(288s, IdleCause::kStarting);
    target.Probe(true);
    return EncodeChange(history.TakeChange()).size();
  };
  const size_t first = cycle();
  for (int done = 1; done < 36'499; ++done) cycle();
  EXPECT_LE(cycle(), first);
  EXPECT_EQ(Counted(), (Tally{.good = 36'500 * 288s, .excluded = 73'000 * 288s}));
  EXPECT_LT(history.ledger(Indicator::kAvailability).MemoryBytes(), 36'500 * 20);

  target.IdleFor(288s);
  history.TakeChange();
  target.IdleFor(1h);
  EXPECT_FALSE(history.TakeChange().state);
}

TEST_F(IdleTest, AMergeBringsItOnlyIntoUnknownTime) {
  for (; target.next < start + 1min; target.next += 10s) history.Record({target.next, 10s, false});
  other.RememberLease("ns/lock");
  peer.IdleFor(3min);
  EXPECT_EQ(DisputedTime(history.ledger(Indicator::kAvailability),
                         other.ledger(Indicator::kAvailability)),
            0s);
  EXPECT_TRUE(history.Fill(other).empty());
  EXPECT_EQ(Counted(), (Tally{.bad = 1min, .excluded = 2min}));
  EXPECT_EQ(Counted(Indicator::kLatency), (Tally{.excluded = 2min, .unknown = 1min}));
  EXPECT_TRUE(history.Read(peer.last).excluded);
  EXPECT_EQ(history.idle_until(), peer.next);
  EXPECT_EQ(history.lease(), "ns/lock");
  ASSERT_EQ(target.Outages().size(), 1);
  EXPECT_EQ(target.Outages()[0].end, start + 1min);
}

TEST_F(IdleTest, AMergeLeavesOursAlone) {
  target.IdleFor(1min);
  peer.ProbeFor(2min, true);
  history.Fill(other);
  for (const Indicator indicator : kTimedIndicators) {
    EXPECT_EQ(Counted(indicator), (Tally{.good = 1min, .excluded = 1min}));
  }
  EXPECT_FALSE(history.Read(peer.last).excluded);
  EXPECT_EQ(history.idle_until(), start + 1min);
}

TEST_F(IdleTest, AnotherStoresAnnouncementExcusesOnlyItsOwnVerdicts) {
  target.ProbeFor(1min, false);
  other.AnnounceMaintenance(start + kDay, start);
  peer.ProbeFor(3min, false);
  history.Fill(other);
  target.next = peer.next;
  target.ProbeFor(1min, false);
  EXPECT_EQ(Counted(), (Tally{.bad = 2min, .excluded = 2min}));
  EXPECT_EQ(history.Maintenance(kAllTime), Announced(1min, 3min));
}

TEST_F(IdleTest, AnAnnouncementRunsFromWhenItIsSeen) {
  target.ProbeFor(1min, false);
  history.AnnounceMaintenance(start + 1h, target.next);
  target.ProbeFor(1min, false);
  EXPECT_TRUE(history.Read(target.last).excluded);
  EXPECT_EQ(Counted(), (Tally{.bad = 1min, .excluded = 1min}));
  for (const Millis end : {2h, 1h}) {
    history.AnnounceMaintenance(start + end, target.next);
    EXPECT_EQ(history.Maintenance(kAllTime), Announced(1min, end));
  }
  history.AnnounceMaintenance(std::nullopt, target.next);
  target.Probe(false);
  EXPECT_FALSE(history.Read(target.last).excluded);
  EXPECT_EQ(history.Maintenance(kAllTime), Announced(1min, 2min));
}

TEST_F(IdleTest, AnAnnouncementNeverChangesThePast) {
  history.AnnounceMaintenance(start - 1h, start);
  EXPECT_THAT(history.Maintenance(kAllTime), testing::IsEmpty());
  history.AnnounceMaintenance(start + 1h, start);
  history.AnnounceMaintenance(start + 1min, start + 5min);
  EXPECT_EQ(history.Maintenance(kAllTime), Announced(0s, 5min));
  history.AnnounceMaintenance(start + 3h, start + 2h);
  EXPECT_EQ(history.Excluded(kAllTime),
            (std::vector<TimeRange>{{start, start + 5min}, {start + 2h, start + 3h}}));
}

}  // namespace
}  // namespace sloprobe::slo
