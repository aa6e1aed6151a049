#include "slo/record.h"

#include <algorithm>
#include <span>
#include <vector>

namespace sloprobe::slo {

void Extent::Include(std::span<const VerdictRun> runs) {
  if (runs.empty()) return;
  const VerdictRun& newest = runs.back();
  Include({runs.front().start, {newest.last(), newest.end()}, newest.idle.has_value()});
}

void Extent::Include(std::span<const MinuteCount> minutes) {
  if (!minutes.empty()) Include({minutes.front().minute, minutes.back().span()});
}

void Extent::Include(const Extent& other) {
  if (other.empty()) return;
  if (empty() || other.first < first) first = other.first;
  if (!empty() && other.last.from < last.from) return;
  last = other.last;
  ends_idle = other.ends_idle;
}

Reach HistoryChange::reach() const {
  Reach reach;
  for (const auto& runs : verdicts.values) reach.verdicts = reach.verdicts.Joined(StampsOf(runs));
  if (!minutes.empty())
    reach.verdicts = reach.verdicts.Joined(minutes.front().span()).Joined(minutes.back().span());
  if (!outages.empty()) reach.outages = {outages.all().front().start, *outages.all().back().end};
  if (replaces_outages) reach.outages = kAllTime;
  for (const DurationLog::Period& period : durations.periods()) {
    reach.durations = reach.durations.Joined(period.range);
  }
  return reach;
}

void HistoryRecord::Apply(const HistoryChange& change, TimeRange range) {
  if (change.rules) rules = *change.rules;
  if (change.state) state = *change.state;
  for (const Indicator indicator : kTimedIndicators) {
    extents[indicator].Include(change.verdicts[indicator]);
    std::vector<VerdictRun> wanted;
    for (const VerdictRun& run : change.verdicts[indicator]) {
      if (const VerdictRun part = run.Within(range); part.count > 0) wanted.push_back(part);
    }
    ledgers[indicator].Overwrite(wanted);
  }
  extents[Indicator::kRequests].Include(change.minutes);
  events.Overwrite(MinutesIn(change.minutes, range));
  if (change.replaces_outages) outages = {};
  outages.Add(change.outages.all());
  durations.Add(change.durations.periods());
}

void HistoryRecord::MeasureExtents() {
  for (const Indicator indicator : kIndicators) {
    const Ledger& verdicts = ledger(indicator);
    extents[indicator] = {};
    const std::optional<TimeRange> last = verdicts.LastBefore(kAllTime.to);
    if (!last) continue;
    extents[indicator] = {verdicts.FirstFrom(kAllTime.from)->from, *last,
                          verdicts.Weigh(*last).idle > Millis(0)};
  }
}

HistoryChange HistoryRecord::Past() const {
  HistoryChange past = {.outages = outages, .durations = durations, .minutes = events.Minutes()};
  for (const Indicator indicator : kTimedIndicators)
    past.verdicts[indicator] = ledgers[indicator].Runs();
  return past;
}

const Ledger& HistoryRecord::ledger(Indicator indicator) const {
  if (indicator == Indicator::kRequests) return events;
  return ledgers[indicator];
}

bool HistoryRecord::empty() const { return std::ranges::all_of(extents.values, &Extent::empty); }

}  // namespace sloprobe::slo
