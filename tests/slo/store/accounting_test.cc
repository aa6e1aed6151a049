// Time counts once, whatever happens to a target: good + bad + excluded + unknown is the span.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "slo/report/report.h"
#include "tests/slo/store/store_fixture.h"

namespace sloprobe::slo {
namespace {

// Who has each second, written down without a ledger.
class Diary {
 public:
  void NoteProbe(TimeRange span, bool good) {
    const auto next = seconds_.lower_bound(span.from);
    // Only the newest verdict gives way.
    const bool is_newest = seconds_.empty() || seconds_.rbegin()->second.stamp < span.from;
    if (!is_newest && next != seconds_.lower_bound(span.to)) return;
    // What is left of the verdict that it cuts short becomes unknown.
    if (is_newest) seconds_.erase(next, seconds_.end());
    for (WallTime time = span.from; time < span.to; time += 1s) seconds_[time] = {span.from, good};
  }

  void NoteImport(TimeRange span, bool good) {
    if (seconds_.lower_bound(span.from) == seconds_.lower_bound(span.to)) NoteProbe(span, good);
  }

  // The start of the verdict that covers `time`, so that no verdict lies across an edge.
  WallTime EdgeNear(WallTime time) const {
    const auto second = seconds_.find(time);
    return second == seconds_.end() ? time : second->second.stamp;
  }

  Tally Count(TimeRange range, const std::vector<MaintenanceWindow>& windows) const {
    Tally tally = {.unknown = range.length()};
    for (const auto& [time, verdict] : seconds_) {
      if (!range.Contains(time)) continue;
      const auto excuses = [stamp = verdict.stamp](const MaintenanceWindow& window) {
        return std::get<TimeRange>(window.when).Contains(stamp);
      };
      tally.unknown -= 1s;
      if (std::ranges::any_of(windows, excuses)) {
        tally.excluded += 1s;
      } else {
        Amount& side = verdict.good ? tally.good : tally.bad;
        side = side + 1s;
      }
    }
    return tally;
  }

 private:
  struct Owner {
    WallTime stamp;
    bool good = false;
  };

  std::map<WallTime, Owner> seconds_;
};

class AccountingProperty : public StoreTest, public testing::WithParamInterface<int> {
 protected:
  void Reload() {
    live = registry->Open("t");
    rules = RulesOf({.window = {.length = 1h}}, dice.OneOf<Millis>({1s, 7s, 10s, 30s}), windows);
    registry->Configure(live, rules, clock.Now());
  }

  void ProbeAWhile() {
    const bool good = dice.Percent(60);
    for (int64_t left = 1 + dice.Below(12); left > 0; --left) {
      live->Lock()->Record({clock.Now(), rules.interval, good});
      diary.NoteProbe({clock.Now(), clock.Now() + rules.interval}, good);
      stamps.push_back(clock.Now());
      // What comes next may come before the last probe's interval is over.
      clock.Advance(left > 1 ? rules.interval : 1s * (1 + dice.Below(rules.interval / 1s)));
    }
  }

  WallTime AnyTime() {
    return stamps[dice.Below(std::ssize(stamps))] + 1s * (dice.Below(200) - 100);
  }

  void Import() {
    const auto interval = dice.OneOf<Millis>({3s, 15s});
    std::vector<PastProbe> probes = {{AnyTime(), interval, false}};
    while (probes.size() < 20) {
      probes.push_back({probes.back().time + interval, interval, dice.Percent(50)});
    }
    for (const PastProbe& probe : probes) {
      diary.NoteImport({probe.time, probe.time + interval}, probe.success);
    }
    ASSERT_TRUE(registry->Edit("t", [&](History& whole) { whole.Fill(probes); }).ok());
  }

  void Disturb() {
    const int64_t event = dice.Below(10);
    if (event == 0) Import();
    if (event == 1) {
      const WallTime from = AnyTime();
      windows.push_back({.when = TimeRange{from, from + 1s * dice.Below(200)}});
    }
    if (event == 2) {
      Restart();
      clock.Advance(dice.OneOf<Millis>({0s, 5s, 20min, 8 * kDay}));
    }
    if (event == 3) clock.Step(dice.OneOf<Millis>({-3s, -2min, 40s, 3h}));
    if (event == 4) clock.Step(AnyTime() - clock.Now());
    if (event <= 5) Reload();
    if (event >= 8) store->Flush();
  }

  void ExpectTrueReport() {
    const auto [from, to] = std::minmax({diary.EdgeNear(AnyTime()), diary.EdgeNear(AnyTime())});
    const Span span = {.range = {from, to}, .now = clock.Now()};
    const Tally tally =
        ReportOn(*registry, {.targets = {{"t", rules}}}, {SpanChoice(span)})->slos.at(0).tally;
    EXPECT_EQ((tally.good + tally.bad).time() + tally.excluded + tally.unknown, to - from);
    EXPECT_EQ(tally, diary.Count(span.range, windows));
  }

  void ExpectTrueLiveFigures() {
    const TimeRange window = {diary.EdgeNear(clock.Now() - 1h), diary.EdgeNear(clock.Now())};
    EXPECT_EQ(live->Lock()->Count(Indicator::kAvailability, window), diary.Count(window, windows));
  }

  Dice dice{static_cast<uint64_t>(GetParam())};
  Diary diary;
  SharedHistory live;
  Rules rules;
  std::vector<MaintenanceWindow> windows;
  std::vector<WallTime> stamps;
};

TEST_P(AccountingProperty, GoodBadExcludedAndUnknownAreTheSpan) {
  Restart();
  Reload();
  for (int step = 0; step < 120 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    ProbeAWhile();
    Disturb();
    if (step % 5 != 4) continue;
    ExpectTrueReport();
    ExpectTrueLiveFigures();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, AccountingProperty, testing::Range(0, 12));

}  // namespace
}  // namespace sloprobe::slo
