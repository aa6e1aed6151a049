// A History as reports and pages use it: questions about a range of the past.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "slo/gap_ends.h"
#include "slo/history.h"
#include "slo/idle_spans.h"
#include "slo/maintenance.h"

namespace sloprobe::slo {
namespace {

// The part of `range` in which `ledger` has stamps.
TimeRange Stamped(const Ledger& ledger, TimeRange range) {
  const std::optional<TimeRange> last = ledger.LastBefore(kAllTime.to);
  if (!last) return {};
  return range.Within({ledger.FirstFrom(kAllTime.from)->from, last->from + Millis(1)});
}

}  // namespace

LedgerView History::View(Indicator indicator, std::span<const TimeRange> excluded) const {
  return TermsOf(indicator, excluded).Counted(verdicts(indicator));
}

Tally History::Count(Indicator indicator, TimeRange range) const {
  const std::vector<TimeRange> excluded = Excluded(Stamped(verdicts(indicator), range));
  return View(indicator, excluded).Count(range);
}

std::optional<std::vector<AlertSpan>> History::Alerts(Indicator indicator, TimeRange range,
                                                      WallTime now) const {
  const std::optional<Objective> objective = ObjectiveOf(*rules_.policy, indicator);
  if (!objective) return std::vector<AlertSpan>();
  const TimeRange stamped = Stamped(verdicts(indicator), kAllTime);
  // What held at the last verdict lasts: later windows must not cut an alert into endless pieces.
  std::vector<TimeRange> excluded = Excluded(stamped);
  if (!excluded.empty() && excluded.back().Contains(stamped.to - Millis(1))) {
    excluded.back().to = kAllTime.to;
  }
  const auto replay = [&](const Ledger& quick, std::span<const TimeRange> idle,
                          std::span<const TimeRange> unjudged) {
    return ReplayAlerts(*rules_.policy, *objective, LedgerView(quick, excluded),
                        {range, now, Known(indicator), idle, unjudged});
  };
  if (indicator == Indicator::kRequests)
    return replay(events().ForManyQuestions(), {}, GapEnds(events()));
  return replay(ledger(indicator).ForManyQuestions(),
                TimeLeftIdle(ledger(Indicator::kAvailability)), BlockedOrUndecided(now));
}

TimeRange History::Known(Indicator indicator) const {
  const Extent& all = extent(indicator);
  if (all.empty()) return kAllTime;
  return {all.first >= held_.from ? kAllTime.from : held_.from,
          all.last.from < held_.to ? kAllTime.to : held_.to};
}

std::vector<AppliedMaintenance> History::Maintenance(TimeRange range) const {
  std::vector<AppliedMaintenance> applied = PlannedMaintenance(range);
  for (const IdleSpan& span : IdleSpans(ledger(Indicator::kAvailability), range)) {
    applied.push_back({std::string(Name(span.cause)), span.range});
  }
  std::ranges::sort(applied, {}, [](const AppliedMaintenance& entry) {
    return std::tie(entry.range.from, entry.reason);
  });
  return applied;
}

// What the subject announced, what was declared and what the configuration lists, in no order.
std::vector<AppliedMaintenance> History::PlannedMaintenance(TimeRange range) const {
  std::vector<AppliedMaintenance> applied;
  for (const TimeRange& time : Overlapping(announcements_.excused, range)) {
    applied.push_back({std::string(Announcements::kReason), time.Within(range)});
  }
  if (declarations_) AddDeclaredMaintenance(range, applied);
  if (!rules_.maintenance) return applied;
  const auto [other_name, until] = OtherName();
  for (const MaintenanceWindow& window : *rules_.maintenance) {
    TimeRange span = range;
    if (!AppliesTo(window, name_, rules_.labels)) {
      if (other_name.empty() || !AppliesTo(window, other_name, rules_.labels)) continue;
      span.to = std::min(span.to, until);
    }
    for (const TimeRange& time : Occurrences(window, span)) {
      applied.push_back({window.reason, time});
    }
  }
  return applied;
}

void History::AddDeclaredMaintenance(TimeRange range,
                                     std::vector<AppliedMaintenance>& applied) const {
  const auto add = [&](const SharedWindow& window, TimeRange span) {
    const TimeRange time = window->range().Within(span);
    if (!time.empty()) applied.push_back({window->reason, time, window});
  };
  for (const SharedWindow& window : declarations_->For(name_, rules_.labels)) add(window, range);
  const auto [other_name, until] = OtherName();
  if (other_name.empty()) return;
  for (const SharedWindow& window : declarations_->For(other_name, rules_.labels)) {
    if (window->targets.empty() || std::ranges::binary_search(window->targets, name_)) continue;
    add(window, range.Within({range.from, until}));
  }
}

std::pair<std::string_view, WallTime> History::OtherName() const {
  if (!rules_.request_slo.empty()) return {rules_.request_slo, kAllTime.to};
  return {former_name_, renamed_at_};
}

std::vector<TimeRange> History::Excluded(TimeRange range) const {
  std::vector<TimeRange> ranges;
  // Events cannot be told apart within a minute, so each that maintenance touches is cut out.
  const Millis grain = rules_.counts_requests() ? kMinute : Millis(1);
  for (const AppliedMaintenance& applied : PlannedMaintenance(range.RoundedOut(grain))) {
    ranges.push_back(applied.range.RoundedOut(grain).Within(range));
  }
  if (first_seen_) {
    // Every probe before the first success failed, so startup grace is a range like any other.
    const WallTime end =
        std::min(*first_seen_ + rules_.policy->startup_grace, first_success_.value_or(kAllTime.to));
    ranges.push_back(range.Within({*first_seen_, end}));
  }
  return Unite(std::move(ranges));
}

std::optional<Outage> History::LatestOutage(WallTime now) const {
  if (rules_.counts_requests()) return std::nullopt;
  UpState state = up_;
  if (const std::optional<WallTime> gap = series_[Indicator::kAvailability].LongGapBefore(now)) {
    OutageLog ended;
    state.LoseTrack(*gap, ended);
  }
  if (state.latest_outage) NameFailedMembers(*state.latest_outage);
  return state.latest_outage;
}

std::vector<Outage> History::Outages(TimeRange range, WallTime now) const {
  if (rules_.counts_requests()) return {};
  OutageLog log = EndedOutages();
  std::optional<WallTime> lasting;  // A moment of the outage that has not ended.
  if (up_.has_open_outage()) {
    Outage latest = *LatestOutage(now);
    if (!latest.end) lasting = std::max(now, latest.start);
    if (lasting) latest.end = *lasting + Millis(1);
    log.Add(latest);
  }
  const std::span<const Outage> during = log.During(range);
  std::vector<Outage> outages(during.begin(), during.end());
  for (Outage& outage : outages) {
    NameFailedMembers(outage);
    if (!lasting || !outage.range().Contains(*lasting)) continue;
    outage.end.reset();
    outage.end_seen = false;
  }
  return outages;
}

std::optional<Percentiles> History::Latency(TimeRange range) const {
  const TimeLedger& availability = ledger(Indicator::kAvailability);
  if (unsaved_.durations.empty()) return durations_.PercentilesIn(range, availability);
  return AllDurations().PercentilesIn(range, availability);
}

OutageLog History::EndedOutages() const {
  OutageLog log = outages_;
  log.Add(unsaved_.outages.all());
  return log;
}

DurationLog History::AllDurations() const {
  DurationLog log = durations_;
  log.Add(unsaved_.durations.periods());
  return log;
}

}  // namespace sloprobe::slo
