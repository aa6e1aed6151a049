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

void Extent::Include(const Extent& other) {
  if (other.empty()) return;
  if (empty() || other.first < first) first = other.first;
  if (!empty() && other.last.from < last.from) return;
  last = other.last;
  ends_idle = other.ends_idle;
}

bool HistoryChange::empty() const {
  return !rules && !state && !replaces_outages && outages.empty() && durations.empty() &&
         std::ranges::all_of(verdicts.values, &std::vector<VerdictRun>::empty);
}

Reach HistoryChange::reach() const {
  Reach reach;
  for (const auto& runs : verdicts.values) reach.verdicts = reach.verdicts.Joined(StampsOf(runs));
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
  for (const Indicator indicator : kIndicators) {
    extents[indicator].Include(change.verdicts[indicator]);
    std::vector<VerdictRun> wanted;
    for (const VerdictRun& run : change.verdicts[indicator]) {
      if (const VerdictRun part = run.Within(range); part.count > 0) wanted.push_back(part);
    }
    ledgers[indicator].Overwrite(wanted);
  }
  if (change.replaces_outages) outages = {};
  outages.Add(change.outages.all());
  durations.Add(change.durations.periods());
}

void HistoryRecord::MeasureExtents() {
  for (const Indicator indicator : kIndicators) {
    const TimeLedger& ledger = ledgers[indicator];
    extents[indicator] = {};
    if (ledger.empty()) continue;
    const TimeRange last = *ledger.LastBefore(kAllTime.to);
    extents[indicator] = {*ledger.first(), last, ledger.Weigh(last).idle > Millis(0)};
  }
}

bool HistoryRecord::empty() const { return std::ranges::all_of(extents.values, &Extent::empty); }

}  // namespace sloprobe::slo
