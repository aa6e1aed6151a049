// A History as imports and renames use it.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "slo/duration_merge.h"
#include "slo/history.h"
#include "slo/idle_spans.h"

namespace sloprobe::slo {
namespace {

// The state is written whole at every change, so only the longest are remembered.
constexpr size_t kMostCopiedRanges = 50;

TimeLedger LedgerOfRuns(std::span<const VerdictRun> runs) {
  TimeLedger ledger;
  ledger.Overwrite(runs);
  return ledger;
}

// The verdicts of `latency` that are idle where `availability` is, and judged where it is not.
std::vector<VerdictRun> InStepWith(const TimeLedger& availability, const TimeLedger& latency) {
  std::vector<TimeRange> idle;
  for (const IdleSpan& span : IdleSpans(availability, kAllTime)) idle.push_back(span.range);
  idle = Unite(std::move(idle));
  std::vector<VerdictRun> runs;
  for (const VerdictRun& run : latency.Runs()) {
    const TimeRange whole = {run.start, run.end()};
    if (run.idle) {
      for (const TimeRange& part : Overlapping(idle, whole)) runs.push_back(run.Within(part));
    } else {
      for (const TimeRange& part : Subtract(whole, idle)) runs.push_back(run.Within(part));
    }
  }
  std::erase_if(runs, [](const VerdictRun& run) { return run.count == 0; });
  return runs;
}

// The time of `added`, in as few ranges as leave out the verdicts of `own`.
std::vector<TimeRange> StretchesOf(const std::vector<VerdictRun>& added, const TimeLedger& own) {
  std::vector<TimeRange> stretches;
  for (const VerdictRun& run : added) {
    if (!stretches.empty() && own.Covered({stretches.back().to, run.start}) == Millis(0)) {
      stretches.back().to = run.end();
    } else {
      stretches.push_back({run.start, run.end()});
    }
  }
  return stretches;
}

std::vector<TimeRange> BadTimeWithin(std::span<const TimeRange> united, const TimeLedger& ledger) {
  if (united.empty()) return {};
  std::vector<TimeRange> bad;
  for (const VerdictRun& run : ledger.Runs()) {
    if (run.good || run.idle) continue;
    const TimeRange whole = {run.start, run.end()};
    for (const TimeRange& part : Overlapping(united, whole)) bad.push_back(whole.Within(part));
  }
  return Unite(std::move(bad));
}

bool TakeRulesIfLacking(Rules& own, const Rules& offered) {
  if (own.configured() || !offered.configured()) return false;
  own = offered;
  return true;
}

}  // namespace

Weights History::Fill(std::span<const PastProbe> probes, const std::string& source_name) {
  const std::optional<LatencyObjective>& objective = rules_.policy->latency;
  HistoryRecord source;
  for (const auto& [time, interval, success, latency] : probes) {
    if (!source.ledgers[Indicator::kAvailability].Append({time, interval, 1, success})) continue;
    if (success && !source.state.first_success) source.state.first_success = time;
    if (success && latency) source.durations.Add(time, *latency);
    if (objective && latency) {
      const bool good = success && *latency <= objective->threshold;
      source.ledgers[Indicator::kLatency].Append({time, interval, 1, good});
    }
  }
  source.MeasureExtents();
  const History other(source_name.empty() ? name_ : source_name, std::move(source));
  const std::vector<VerdictRun> added = FillVerdicts(other);

  DurationLog of_added;
  auto run = added.begin();
  for (const auto& [time, interval, success, latency] : probes) {
    while (run != added.end() && run->last() < time) ++run;
    if (run != added.end() && run->start <= time && success && latency)
      of_added.Add(time, *latency);
  }
  FillDurations(other.durations_, of_added);
  return LedgerOfRuns(added).Weigh(kAllTime);
}

Weights History::Fill(const History& other) {
  FillRequests(other);
  const TimeLedger added = LedgerOfRuns(FillVerdicts(other));
  const DurationLog offered = other.AllDurations();
  FillDurations(offered, DurationsOfAdded(AllDurations(), offered,
                                          other.ledger(Indicator::kAvailability), added));
  return added.Weigh(kAllTime);
}

Weights History::FillWithCopy(const History& other) {
  for (const Indicator indicator : kTimedIndicators) {
    if (!series_[indicator].MarkBad(BadTimeWithin(copied_, other.ledger(indicator)))) continue;
    if (indicator == Indicator::kAvailability) FindOutagesAnew(other);
    unsaved_.state = true;
  }
  const TimeLedger& own = ledger(Indicator::kAvailability);
  const std::vector<VerdictRun> added =
      TimeLedger(own).Fill(other.ledger(Indicator::kAvailability).Runs());
  std::ranges::copy(StretchesOf(added, own), std::back_inserter(copied_));
  std::ranges::sort(copied_, std::greater(), &TimeRange::length);
  copied_.resize(std::min(copied_.size(), kMostCopiedRanges));
  copied_ = Unite(std::move(copied_));
  return Fill(other);
}

TimeRange History::GainFrom(const History& other) const {
  TimeRange gain = StampsOf(TimeLedger(ledger(Indicator::kAvailability))
                                .Fill(other.ledger(Indicator::kAvailability).Runs()));
  for (const Indicator indicator : kTimedIndicators) {
    gain = gain.Joined(
        TimeLedger(ledger(indicator)).MarkBad(BadTimeWithin(copied_, other.ledger(indicator))));
  }
  for (const TimeRange& minutes : TimeOf(events().GainFrom(other.events())))
    gain = gain.Joined(minutes);
  return gain;
}

void History::TakeOverFrom(const History& former) {
  if (empty()) {
    SetState(former.state());
    if (!rules_.configured()) rules_ = former.rules_;
  } else {
    Fill(former);
  }
  former_name_ = former.name_;
  renamed_at_ = former.extent(Indicator::kAvailability).last.from + Millis(1);
  unsaved_.rules = unsaved_.state = true;
  cache_span_ = {};
}

void History::FillRequests(const History& other) {
  const Extent before = requests_.extent();
  if (!requests_.Fill(other.events())) return;
  // The state goes with the newest minutes.
  if (requests_.extent().last != before.last) {
    requests_.SetAlerts(other.requests_.alerts());
    presence_.gone_since = other.presence_.gone_since;
  }
  if (before.empty()) counted_as_ = other.counted_as_;
  unsaved_.rules |= TakeRulesIfLacking(rules_, other.rules_);
  unsaved_.state = true;
  cache_span_ = {};
}

// Gives what availability gained.
std::vector<VerdictRun> History::FillVerdicts(const History& other) {
  const TimeLedger& availability = ledger(Indicator::kAvailability);
  const TimeLedger before = availability;
  // It may lag behind the newest verdict, which is about to change.
  idle_until_ = idle_until();
  ByTimedIndicator<std::vector<VerdictRun>> added;
  for (const Indicator indicator : kTimedIndicators) {
    SloSeries& own = series_[indicator];
    const TimeRange newest = own.extent().last;
    added[indicator] = own.Fill(indicator == Indicator::kAvailability
                                    ? other.ledger(indicator).Runs()
                                    : InStepWith(availability, other.ledger(indicator)));
    // The state of the alerts goes with the newest verdicts.
    if (own.extent().last != newest && other.first_seen_) {
      own.SetAlerts(other.series_[indicator].alerts());
    }
  }
  if (std::ranges::all_of(added.values, &std::vector<VerdictRun>::empty)) return {};

  unsaved_.rules |= TakeRulesIfLacking(rules_, other.rules_);
  first_seen_ = Earlier(first_seen_, other.first_seen_);
  first_success_ = Earlier(first_success_, other.first_success_);
  InheritFormerName(other);
  announcements_.Merge(other.announcements_, before, LedgerOfRuns(added[Indicator::kAvailability]));
  presence_.AddAbsences(other.presence_.away);
  if (availability.last() != before.last()) presence_.gone_since = other.presence_.gone_since;
  FillIdleAndLease(other, availability.last() != before.last());
  FindOutagesAnew(other);
  unsaved_.state = true;
  cache_span_ = {};
  return std::move(added[Indicator::kAvailability]);
}

void History::FillDurations(const DurationLog& offered, const DurationLog& of_added) {
  unsaved_.durations.Add(of_added.periods());
  const DurationLog missing =
      MissingDurations(AllDurations(), offered, ledger(Indicator::kAvailability));
  unsaved_.durations.Add(missing.periods());
}

// What the producer last said goes with the newest verdicts.
void History::FillIdleAndLease(const History& other, bool takes_newest) {
  idle_until_ = std::max(idle_until_, other.idle_until());
  if (takes_newest) idle_ = extent(Indicator::kAvailability).ends_idle;
  if (lease_.empty() || (takes_newest && !other.lease_.empty())) lease_ = other.lease_;
}

// Each takes its cause from one that it overlaps, here or in `other`.
void History::FindOutagesAnew(const History& other) {
  RecountedOutages found = RecountOutages(ledger(Indicator::kAvailability), *rules_.policy);
  const OutageLog own_ended = EndedOutages();
  const OutageLog others_ended = other.EndedOutages();
  const auto give_cause = [&](Outage& outage) {
    TakeCause(own_ended, up_, outage);
    TakeCause(others_ended, other.up_, outage);
  };
  OutageLog ended;
  for (Outage outage : found.ended.all()) {
    give_cause(outage);
    ended.Add(std::move(outage));
  }
  // An outage under an earlier, lower threshold is still one.
  UpState& state = found.state;
  const WallTime down_since = state.has_open_outage() ? state.latest_outage->start : kAllTime.to;
  for (const Outage& outage : own_ended.all()) {
    if (outage.end <= down_since && found.ended.During(outage.range()).empty()) ended.Add(outage);
  }
  if (state.has_open_outage()) {
    give_cause(*state.latest_outage);
  } else if (!ended.empty()) {
    state.latest_outage = ended.all().back();
  }
  if (state.streak_origin.start == up_.streak_origin.start) {
    TakeCause({&up_.streak_origin, 1}, state.streak_origin);
  }

  up_ = std::move(state);
  outages_ = {};
  unsaved_.outages = std::move(ended);
  unsaved_.replaces_outages = true;
}

// Keeps the old name that the probes of `other` were made under, since maintenance may list it.
void History::InheritFormerName(const History& other) {
  const bool is_former = other.name_ != name_;
  const std::string& former_name = is_former ? other.name_ : other.former_name_;
  const WallTime renamed_at =
      is_former ? other.extent(Indicator::kAvailability).last.from + Millis(1) : other.renamed_at_;
  if (former_name_ == former_name) {
    renamed_at_ = std::max(renamed_at_, renamed_at);
  } else if (is_former || former_name_.empty()) {
    former_name_ = former_name;
    renamed_at_ = renamed_at;
  }
}

}  // namespace sloprobe::slo
