#include "slo/timeline.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "slo/calendar.h"

namespace sloprobe::slo {
namespace {

bool IsBad(const VerdictRun& run) { return !run.good && !run.idle; }

// The verdicts that are bad for latency alone, and not excluded.
std::vector<VerdictRun> SlowRuns(const History& history, TimeRange range) {
  std::vector<TimeRange> otherwise = history.Excluded(range);
  for (const VerdictRun& run : history.ledger(Indicator::kAvailability).Runs(range)) {
    if (IsBad(run)) otherwise.push_back({run.start, run.end()});
  }
  otherwise = Unite(std::move(otherwise));
  if (const auto& blockage = history.blocking().blockage; blockage && blockage->excuses) {
    otherwise = Unite(otherwise, Overlapping(blockage->ranges, range));
  }

  std::vector<VerdictRun> slow;
  for (const VerdictRun& run : history.ledger(Indicator::kLatency).Runs(range)) {
    if (!IsBad(run)) continue;
    for (const TimeRange& time : Subtract({run.start, run.end()}, otherwise)) {
      if (const VerdictRun part = run.Within(time); part.count > 0) slow.push_back(part);
    }
  }
  return slow;
}

}  // namespace

TimeRange LastDays(size_t count, absl::TimeZone zone, WallTime now) {
  const absl::CivilDay first = LocalDay(now, zone) + 1 - static_cast<int64_t>(count);
  return {StartOfDay(first, zone), now + Millis(1)};
}

std::vector<DayTally> DailyHistory(const History& history, Indicator indicator, TimeRange range,
                                   absl::TimeZone zone, int days_in_one) {
  const std::vector<TimeRange> excluded = history.Excluded(indicator, range);
  const LedgerView verdicts = history.View(indicator, excluded);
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
  const std::vector<TimeRange> excluded = history.Excluded(indicator, period.so_far);
  const LedgerView verdicts = history.View(indicator, excluded);
  const Amount base = verdicts.ledger().BudgetBase(period.whole, verdicts.Weigh(period.so_far));

  std::vector<BudgetPoint> points = {{start, 1}};
  Amount bad;
  WallTime counted = start;
  for (int step = 1; step <= steps; ++step) {
    const WallTime time = start + (end - Millis(1) - start) * step / steps;
    // Sums of events can fall a little, so they do not add up step by step.
    bad = indicator == Indicator::kRequests ? verdicts.Weigh({start, time + Millis(1)}).bad
                                            : bad + verdicts.Weigh({counted, time + Millis(1)}).bad;
    const std::optional<TimeRange> last = verdicts.ledger().LastBefore(time + Millis(1));
    points.push_back({time, BudgetRemaining(bad, objective, base), last && last->to > counted});
    counted = time + Millis(1);
  }
  return points;
}

Millis SlowTime(const History& history, const DayTally& availability, const DayTally& latency) {
  // A failed probe is bad for both, unless it has no latency verdict, as an imported one may not.
  const Weights failed = availability.tally.weights();
  const Weights late = latency.tally.weights();
  if (failed.bad == Amount() || failed.total() == late.total())
    return (late.bad - failed.bad).time();
  Amount slow;
  for (const VerdictRun& run : SlowRuns(history, latency.range)) slow = slow + run.weights().bad;
  return slow.time();
}

std::vector<SlowSpell> SlowSpells(const History& history, TimeRange range) {
  std::vector<SlowSpell> spells;
  for (const VerdictRun& run : SlowRuns(history, range)) {
    const Millis longest_pause = std::max<Millis>(3 * run.interval, std::chrono::minutes(5));
    if (spells.empty() || run.start - spells.back().range.to > longest_pause)
      spells.push_back({{run.start}});
    spells.back().range.to = run.end();
    spells.back().probes += run.count;
    spells.back().slow += run.weights().bad.time();
  }
  std::erase_if(spells, [](const SlowSpell& spell) { return spell.probes < 3; });
  return spells;
}

}  // namespace sloprobe::slo
