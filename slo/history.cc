// A History as its producer uses it.

#include "slo/history.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "slo/calendar.h"

namespace sloprobe::slo {
namespace {

constexpr Millis kCacheLife = std::chrono::days(1);

// The span that the figures and alerts at `now` depend on. No tier outgrows the nominal window.
TimeRange HorizonAt(const Window& window, WallTime now) {
  TimeRange horizon = Trailing(NominalLength(window), now);
  horizon.from = std::min(horizon.from, WindowAt(window, now).from);
  return horizon;
}

}  // namespace

std::optional<bool> Observation::InTime(Duration threshold) const {
  if (!latency) return std::nullopt;
  if (!success || *latency - own_time > threshold) return false;
  return latency <= threshold ? std::optional(true) : std::nullopt;
}

void History::Configure(Rules rules, WallTime now) {
  unsaved_.rules |= *rules.policy != *rules_.policy || rules.interval != rules_.interval ||
                    rules.labels != rules_.labels || rules.request_slo != rules_.request_slo;
  const bool has_other_parents = !SameValue(rules.dependency, rules_.dependency);
  unsaved_.rules |= has_other_parents;
  rules_ = std::move(rules);
  if (has_other_parents || !blocking_.blockage) AwaitParents();
  if (!first_seen_) {
    first_seen_ = now;
    unsaved_.state = true;
  }
  for (const Indicator indicator : kTimedIndicators) {
    // An SLO that is taken out must not come back with the alert that it had.
    if (ObjectiveOf(*rules_.policy, indicator) || series_[indicator].alerts() == AlertStates()) {
      continue;
    }
    series_[indicator].SetAlerts({});
    unsaved_.state = true;
  }
  RefreshExcluded(now);
}

void History::JudgeBy(Rules rules) {
  rules_ = std::move(rules);
  cache_span_ = {};
}

void History::SetDeclarations(SharedDeclarations declarations) {
  declarations_ = std::move(declarations);
  cache_span_ = {};
}

Transitions History::Record(const Observation& observation) {
  VerdictRun verdict = {observation.time, observation.interval, 1, observation.success};
  LeaveIdle();
  NoteFirsts(observation);
  unsaved_.state |= presence_.Return(verdict.start);
  if (!observation.success) last_reason_ = observation.reason;
  if (!cache_span_.Contains(verdict.start)) RefreshExcluded(verdict.start);
  Transitions transitions = {.up = MoveUpState(verdict, observation)};
  if (!held_.Contains(verdict.start)) return transitions;

  const bool is_new = Judge(Indicator::kAvailability, verdict, transitions);
  if (is_new && observation.success && observation.latency) {
    unsaved_.durations.Add(verdict.start, *observation.latency - observation.own_time);
  }
  const std::optional<LatencyObjective>& latency = rules_.policy->latency;
  if (const auto in_time = latency ? observation.InTime(latency->threshold) : std::nullopt) {
    verdict.good = *in_time;
    Judge(Indicator::kLatency, verdict, transitions);
  }
  return transitions;
}

void History::RecordIdle(WallTime time, Millis interval, IdleCause cause) {
  const SloSeries& availability = series_[Indicator::kAvailability];
  if (!std::exchange(idle_, true)) {
    up_.LoseTrack(availability.LongGapBefore(time).value_or(time), unsaved_.outages);
    unsaved_.state = true;
  }
  last_observed_ = time;
  unsaved_.state |= presence_.Return(time);
  idle_until_ = time + interval;

  const VerdictRun verdict = {.start = time, .interval = interval, .idle = cause};
  Transitions unreported;
  const bool is_new = held_.Contains(time) && Judge(Indicator::kAvailability, verdict, unreported);
  if (is_new && rules_.policy->latency) Judge(Indicator::kLatency, verdict, unreported);
  // Otherwise the newest verdict tells a later process how far it came.
  unsaved_.state |= !availability.extent().ends_idle;
}

void History::AnnounceMaintenance(std::optional<WallTime> until, WallTime now) {
  if (!announcements_.Note(until, now)) return;
  unsaved_.state = true;
  RefreshExcluded(now);
}

void History::RememberLease(std::string lease) {
  unsaved_.state |= lease != lease_;
  lease_ = std::move(lease);
}

void History::NoteRemoval() {
  if (empty() || presence_.gone_since) return;
  presence_.gone_since = extent().last.to;
  unsaved_.state = true;
}

void History::LeaveIdle() {
  if (!idle_) return;
  idle_until_ = idle_until();
  idle_ = false;
  unsaved_.state = true;
}

std::optional<WallTime> History::idle_until() const {
  const Extent& extent = series_[Indicator::kAvailability].extent();
  return idle_ && extent.ends_idle ? extent.last.to : idle_until_;
}

std::optional<WallTime> History::last_judged() const {
  const Extent& extent = series_[Indicator::kAvailability].extent();
  if (extent.empty() || extent.ends_idle) return std::nullopt;
  return extent.last.from;
}

void History::NoteFirsts(const Observation& observation) {
  if (first_success_) return;
  // The grid time of the first probe may lie just before the moment it was configured.
  const bool is_first = !first_seen_ || (empty() && observation.time < *first_seen_);
  if (!is_first && !observation.success) return;
  if (is_first) first_seen_ = observation.time;
  if (observation.success) first_success_ = observation.time;
  unsaved_.state = true;
  cache_span_ = {};
}

std::optional<bool> History::MoveUpState(const VerdictRun& verdict,
                                         const Observation& observation) {
  const SloSeries& availability = series_[Indicator::kAvailability];
  const bool stepped_back = std::exchange(last_observed_, verdict.start) >= verdict.start;
  if (const auto gap = availability.LongGapBefore(verdict.start); gap && !stepped_back) {
    up_.LoseTrack(*gap, unsaved_.outages);
    unsaved_.state = true;
  }
  const TimeRange newest = availability.extent().last;
  if (!newest.empty() && IsLongGap({verdict.start, verdict.end()}, newest.from)) {
    up_.Rewind(newest.to, verdict.start, unsaved_.outages);
    unsaved_.state |= !unsaved_.outages.empty();
  }
  const std::optional<bool> was_up = up_.up;
  unsaved_.state |=
      up_.Record(verdict, *rules_.policy, unsaved_.outages, observation.reason, observation.error);
  return up_.up == was_up ? std::nullopt : up_.up;
}

bool History::Judge(Indicator indicator, const VerdictRun& verdict, Transitions& transitions) {
  const bool is_new =
      series_[indicator].Record(verdict, TermsOf(indicator, cached_excluded_), transitions.alerts);
  unsaved_.state |= !transitions.alerts.empty();
  return is_new;
}

SloTerms History::TermsOf(Indicator indicator, std::span<const TimeRange> excluded) const {
  const Policy& policy = *rules_.policy;
  return {policy, ObjectiveOf(policy, indicator).value_or(policy.objective), excluded, blocking_};
}

std::span<const TimeRange> History::ExcludedAt(WallTime now,
                                               std::vector<TimeRange>& scratch) const {
  if (cache_span_.Contains(now)) return cached_excluded_;
  scratch = Excluded(HorizonAt(rules_.policy->window, now));
  return scratch;
}

void History::RefreshExcluded(WallTime now) {
  // It reaches back as well, since a probe is stamped a little before it is recorded.
  cache_span_ = {now - kCacheLife, now + kCacheLife};
  cached_excluded_ =
      Excluded({HorizonAt(rules_.policy->window, cache_span_.from).from, cache_span_.to});
}

bool History::empty() const {
  return std::ranges::all_of(kIndicators, [this](Indicator each) { return extent(each).empty(); });
}

const Extent& History::extent(Indicator indicator) const {
  return indicator == Indicator::kRequests ? requests_.extent() : series_[indicator].extent();
}

const Ledger& History::verdicts(Indicator indicator) const {
  if (indicator == Indicator::kRequests) return events();
  return ledger(indicator);
}

}  // namespace sloprobe::slo
