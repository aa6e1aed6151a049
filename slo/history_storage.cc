// A History as the store uses it: which part of the past it holds, and what has changed.

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "slo/calendar.h"
#include "slo/history.h"

namespace sloprobe::slo {
namespace {

// A calendar period may outgrow its nominal length by a change of the clocks.
constexpr Millis kWindowMargin = std::chrono::hours(2);
// Verdicts further ahead than this are from a wrong clock, theirs or ours, and stay on disk.
constexpr Millis kNearFuture = std::chrono::days(1);

}  // namespace

History::History(std::string name, HistoryRecord record, TimeRange held)
    : name_(std::move(name)),
      rules_(std::move(record.rules)),
      outages_(std::move(record.outages)),
      durations_(std::move(record.durations)) {
  for (const Indicator indicator : kTimedIndicators) series_[indicator] = SloSeries(indicator);
  SetState(std::exchange(record.state, {}));
  Hold(std::move(record), held);
}

StoredState History::state() const {
  StoredState state = {{},          up_,       first_seen_,  first_success_, former_name_,
                       renamed_at_, idle_,     idle_until(), announcements_, lease_,
                       copied_,     presence_, counted_as_};
  state.alerts[Indicator::kRequests] = requests_.alerts();
  for (const Indicator indicator : kTimedIndicators)
    state.alerts[indicator] = series_[indicator].alerts();
  return state;
}

void History::SetState(StoredState state) {
  for (const Indicator indicator : kTimedIndicators)
    series_[indicator].SetAlerts(state.alerts[indicator]);
  requests_.SetAlerts(state.alerts[Indicator::kRequests]);
  counted_as_ = state.counted_as;
  up_ = std::move(state.up);
  first_seen_ = state.first_seen;
  first_success_ = state.first_success;
  former_name_ = std::move(state.former_name);
  renamed_at_ = state.renamed_at;
  idle_ = state.idle;
  idle_until_ = state.idle_until;
  announcements_ = std::move(state.announcements);
  lease_ = std::move(state.lease);
  copied_ = std::move(state.copied);
  presence_ = std::move(state.presence);
  cache_span_ = {};
}

HistoryRecord History::Excerpt(const Reach& reach) const {
  HistoryRecord record = {.rules = rules_, .state = state()};
  for (const Indicator indicator : kTimedIndicators) {
    record.extents[indicator] = extent(indicator);
    record.ledgers[indicator].Overwrite(ledger(indicator).Runs(reach.verdicts));
  }
  record.extents[Indicator::kRequests] = requests_.extent();
  record.events.Overwrite(events().Minutes(reach.verdicts));
  record.outages.Add(EndedOutages().During(reach.outages));
  if (reach.durations.empty()) return record;
  const DurationLog durations = AllDurations();
  for (const DurationLog::Period& period : durations.periods()) {
    if (!period.range.Within(reach.durations).empty()) record.durations.Add(period);
  }
  return record;
}

HistoryChange History::PeekChange() const {
  HistoryChange change = {.outages = unsaved_.outages,
                          .replaces_outages = unsaved_.replaces_outages,
                          .durations = unsaved_.durations,
                          .minutes = requests_.UnsavedMinutes()};
  if (unsaved_.rules) change.rules = rules_;
  if (unsaved_.state) change.state = state();
  for (const Indicator indicator : kTimedIndicators) {
    change.verdicts[indicator] = series_[indicator].UnsavedRuns();
  }
  return change;
}

HistoryChange History::TakeChange() {
  HistoryChange change = PeekChange();
  unsaved_ = {};
  for (SloSeries& series : series_.values) series.MarkSaved();
  requests_.MarkSaved();
  return change;
}

TimeRange History::unsaved_stamps() const {
  TimeRange stamps = requests_.unsaved();
  for (const SloSeries& series : series_.values) stamps = stamps.Joined(series.unsaved());
  return stamps;
}

// The window ends at the newest verdict if that is earlier. It tells where a long gap began, and
// the clock may yet come back to it.
TimeRange NeededFor(const Rules& rules, TimeRange newest, WallTime now) {
  const WallTime stamp = newest.empty() ? now : newest.from;
  const Millis length = NominalLength(rules.policy->window) + kWindowMargin + rules.interval;
  return {std::min(now, stamp) - length,
          stamp > now + kNearFuture ? now + kNearFuture : kAllTime.to};
}

TimeRange History::Needed(const Rules& rules, WallTime now) const {
  return NeededFor(rules, extent(MainIndicator(*rules.policy)).last, now);
}

void History::Hold(HistoryRecord stored, TimeRange range) {
  for (const Indicator indicator : kTimedIndicators) {
    series_[indicator].Reload(std::move(stored.ledgers[indicator]), stored.extents[indicator]);
  }
  requests_.Reload(std::move(stored.events), stored.extents[Indicator::kRequests]);
  held_ = range;
}

void History::HoldOnlyNewVerdicts() { held_ = {extent().last.to, kAllTime.to}; }

void History::Follow(HistoryRecord head, bool keeps_recording) {
  if (!rules_.configured()) rules_ = std::move(head.rules);
  SetState(std::exchange(head.state, {}));
  if (!keeps_recording) Hold(std::move(head), {});
}

void History::ForgetBefore(WallTime time) {
  // While the disk fails, durations give up their detail rather than fill the memory.
  if (unsaved_.durations.periods().size() > 1) {
    unsaved_.durations.CoarsenBefore(unsaved_.durations.periods().back().range.from -
                                     DurationLog::kDay);
  }
  if (const TimeRange unsaved = unsaved_stamps(); !unsaved.empty()) {
    time = std::min(time, unsaved.from);
  }
  if (time <= held_.from) return;
  for (SloSeries& series : series_.values) series.ForgetBefore(time);
  requests_.ForgetBefore(time);
  held_.from = time;
}

void History::Expire(WallTime time) {
  unsaved_.state |= up_.ForgetBefore(time);
  unsaved_.state |= announcements_.ForgetBefore(time);
}

void History::MarkAllUnsaved() {
  unsaved_.rules = unsaved_.state = true;
  for (SloSeries& series : series_.values) series.MarkAllUnsaved();
  requests_.MarkAllUnsaved();
}

}  // namespace sloprobe::slo
