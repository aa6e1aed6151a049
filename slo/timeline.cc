#include "slo/timeline.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include "slo/calendar.h"

namespace sloprobe::slo {
namespace {

std::vector<TimeRange> BadTime(const History& history, Indicator indicator, TimeRange range) {
  std::vector<TimeRange> bad;
  for (const VerdictRun& run : history.ledger(indicator).Runs(range)) {
    if (!run.good && !run.idle) bad.push_back({run.start, run.end()});
  }
  return bad;
}

}  // namespace

TimeRange LastDays(size_t count, absl::TimeZone zone, WallTime now) {
  const absl::CivilDay first = LocalDay(now, zone) + 1 - static_cast<int64_t>(count);
  return {StartOfDay(first, zone), now + Millis(1)};
}

std::vector<DayTally> DailyHistory(const History& history, Indicator indicator, TimeRange range,
                                   absl::TimeZone zone, int days_in_one) {
  const std::vector<TimeRange> excluded =
      history.Excluded(range.Within(history.series(indicator).extent().range()));
  const LedgerView verdicts(history.ledger(indicator), excluded);
  std::vector<DayTally> days;
  WallTime from = range.from;
  for (absl::CivilDay day = LocalDay(from, zone); from < range.to; day += days_in_one) {
    const TimeRange part = range.Within({from, StartOfDay(day + days_in_one, zone)});
    days.push_back({day, part, verdicts.Count(part)});
    from = std::max(from, part.to);
  }
  return days;
}

std::vector<BudgetPoint> BurnDown(const History& history, Indicator indicator, const Period& period,
                                  int steps) {
  const auto [start, end] = period.so_far;
  const Objective objective = *ObjectiveOf(*history.rules().policy, indicator);
  const std::vector<TimeRange> excluded =
      history.Excluded(period.so_far.Within(history.series(indicator).extent().range()));
  const LedgerView verdicts(history.ledger(indicator), excluded);
  const Amount base = verdicts.ledger().BudgetBase(period.whole, verdicts.Weigh(period.so_far));

  std::vector<BudgetPoint> points = {{start, 1}};
  Amount bad;
  WallTime counted = start;
  for (int step = 1; step <= steps; ++step) {
    const WallTime time = start + (end - Millis(1) - start) * step / steps;
    bad = bad + verdicts.Weigh({counted, time + Millis(1)}).bad;
    const std::optional<TimeRange> last = verdicts.ledger().LastBefore(time + Millis(1));
    points.push_back({time, BudgetRemaining(bad, objective, base), last && last->to > counted});
    counted = time + Millis(1);
  }
  return points;
}

std::vector<TimeRange> SlowTime(const History& history, TimeRange range) {
  const std::vector<TimeRange> late = BadTime(history, Indicator::kLatency, range);
  if (late.empty()) return {};
  std::vector<TimeRange> otherwise = BadTime(history, Indicator::kAvailability, range);
  std::ranges::copy(history.Excluded(range), std::back_inserter(otherwise));
  otherwise = Unite(std::move(otherwise));

  std::vector<TimeRange> slow;
  for (const TimeRange& time : late) {
    std::ranges::copy(Subtract(time, otherwise), std::back_inserter(slow));
  }
  // What is left of a verdict that began in excluded time has no stamp.
  std::erase_if(slow, [&](TimeRange time) {
    return history.ledger(Indicator::kLatency).Weigh(time).failures == 0;
  });
  return Unite(std::move(slow));
}

Millis SlowIn(const History& history, std::span<const TimeRange> slow, TimeRange range) {
  Amount sum;
  for (const TimeRange& time : Overlapping(slow, range)) {
    sum = sum + history.ledger(Indicator::kLatency).Weigh(time.Within(range)).bad;
  }
  return sum.time();
}

std::vector<SlowSpell> SlowSpells(const History& history, TimeRange range) {
  const Ledger& ledger = history.ledger(Indicator::kLatency);
  struct Cluster {
    TimeRange range;
    Weights weights;
  };
  std::vector<Cluster> clusters;
  for (const TimeRange& time : SlowTime(history, range)) {
    const Millis interval = ledger.FirstFrom(time.from)->length();
    const Millis longest_pause = std::max<Millis>(3 * interval, std::chrono::minutes(5));
    if (clusters.empty() || time.from - clusters.back().range.to > longest_pause) {
      clusters.push_back({time});
    }
    clusters.back().range.to = time.to;
    clusters.back().weights = clusters.back().weights + ledger.Weigh(time);
  }
  std::vector<SlowSpell> spells;
  for (const auto& [time, weights] : clusters) {
    if (weights.failures >= 3) spells.push_back({time, weights.bad.time()});
  }
  return spells;
}

}  // namespace sloprobe::slo
