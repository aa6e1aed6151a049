// What a history excludes by itself, through restarts, renames and retention.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>

#include "slo/report/report.h"
#include "slo/store/change_codec.h"
#include "tests/slo/store/store_fixture.h"

namespace sloprobe::slo {
namespace {

class StoredExclusionsTest : public StoreTest {
 protected:
  // A minute each of success, announced failure, scaled to zero and starting, over two writes.
  void Live() {
    Restart();
    const SharedHistory history = Probe("a", 6, true, policy);
    history->Lock()->AnnounceMaintenance(start + 2min, clock.Now());
    history->Lock()->RememberLease("ns/lock");
    Probe("a", 6, false, policy);
    for (const IdleCause cause : {IdleCause::kScaledToZero, IdleCause::kStarting}) {
      SimulatedTarget{*history->Lock(), clock.Now()}.IdleFor(1min, cause);
      clock.Advance(1min);
      store->Flush();
    }
  }

  void ExpectAllOfIt(const std::string& name) {
    const History history = registry->Read(name, kWholePast).value();
    for (const Indicator indicator : kTimedIndicators) {
      EXPECT_EQ(history.Count(indicator, span), (Tally{.good = 1min, .excluded = 3min}));
    }
    EXPECT_EQ(history.Maintenance(span).size(), 3);
    EXPECT_EQ(history.lease(), "ns/lock");
    EXPECT_EQ(history.idle_until(), span.to);
  }

  const Policy policy = {.latency = LatencyObjective{250ms, {990'000'000}}};
  const WallTime start = clock.Now();
  const TimeRange span = {start, start + 4min};
};

TEST_F(StoredExclusionsTest, SurviveARestart) {
  Live();
  Restart();
  ExpectAllOfIt("a");
  const SharedHistory history = registry->Open("a");
  EXPECT_EQ(history->Lock()->idle_until(), span.to);
  Probe("a", 0, true, policy);
  EXPECT_TRUE(history->Lock()->Read(clock.Now()).excluded);
  history->Lock()->AnnounceMaintenance(start + 2min, clock.Now());
  history->Lock()->RememberLease("ns/lock");
  EXPECT_FALSE(history->Lock()->has_change());

  Probe("a", 1, true, policy);
  store->Flush();
  Restart();
  ExpectAllOfIt("a");
  EXPECT_EQ(registry->Open("a")->Lock()->last_judged(), span.to);
}

TEST_F(StoredExclusionsTest, SurviveARename) {
  Live();
  Restart();
  registry->Open("b", "a");
  ExpectAllOfIt("b");
  Probe("c", 1, true, policy);
  registry->Open("c", "b");
  store->Flush();
  Restart();
  ExpectAllOfIt("c");
}

TEST_F(StoredExclusionsTest, ATargetThatWasOnlyIdleIsReported) {
  Live();
  Restart();
  const Span idle = {.range = {start + 2min, span.to}, .now = clock.Now()};
  const Report report = ReportOn(*registry, {}, {SpanChoice(idle)}).value();
  ASSERT_EQ(report.slos.size(), 2);
  for (const SloReport& slo : report.slos) {
    EXPECT_EQ(slo.tally, (Tally{.excluded = 2min}));
    EXPECT_EQ(slo.coverage, 1);
    EXPECT_EQ(slo.maintenance.size(), 2);
  }
}

TEST_F(StoredExclusionsTest, GoWithRetention) {
  Live();
  Restart({.needed_now = true, .retention = 30 * kDay});
  for (int day = 0; day < 33; ++day) {
    clock.Advance(kDay);
    Probe("a", 1, true, policy);
    store->Flush();
  }
  EXPECT_THAT(registry->Read("a", kWholePast)->Maintenance(kAllTime), testing::IsEmpty());
}

TEST(IdleCodecTest, RefusesTimeThatIsBothIdleAndJudged) {
  HistoryChange change;
  change.verdicts[Indicator::kAvailability] = {
      {WallTime(), 10s, 5, true}, {WallTime(20s), 10s, 1, false, IdleCause::kStarting}};
  EXPECT_FALSE(DecodeChange(EncodeChange(change)));
}

}  // namespace
}  // namespace sloprobe::slo
