#include "slo/request_series.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "slo/alert_replay.h"
#include "slo/gap_ends.h"

namespace sloprobe::slo {
namespace {

// A correction this recent only bears on the next step of the alerts, which have been sent.
constexpr Millis kRecentCorrection = std::chrono::minutes(15);

}  // namespace

void RequestSeries::Count(std::span<const MinuteCount> minutes, const SloTerms& terms,
                          WallTime live_since) {
  if (!totals_from_) {
    const bool goes_on = !extent_.empty() && !IsLongGap(extent_.last, live_since);
    totals_from_ = goes_on ? extent_.last.to : std::chrono::floor<std::chrono::minutes>(live_since);
  }
  const std::vector<MinuteCount> changed = ledger_.Differing(minutes);
  if (changed.empty()) return;

  const auto live_weights = [&] {
    Weights weights;
    for (const TimeRange& part :
         Subtract({std::max(*totals_from_, changed.front().minute), changed.back().span().to},
                  terms.excluded)) {
      weights = weights + ledger_.Weigh(part);
    }
    return weights;
  };
  totals_ = totals_ - live_weights();
  Enter(changed);
  totals_ = totals_ + live_weights();
  highest_totals_ = {std::max(highest_totals_.good, totals_.good),
                     std::max(highest_totals_.bad, totals_.bad)};
}

bool RequestSeries::Fill(const EventLedger& other) {
  const std::vector<MinuteCount> gained = ledger_.GainFrom(other);
  if (!gained.empty()) Enter(gained);
  return !gained.empty();
}

void RequestSeries::Enter(std::span<const MinuteCount> changed) {
  const TimeRange newest = extent_.last;
  ledger_.Overwrite(changed);
  extent_.Include(changed);
  unsaved_ = Unite(unsaved_, TimeOf(changed));
  if (judged_until_ > changed.front().minute + kRecentCorrection) judged_until_.reset();

  // Until they are judged, alerts from before a long gap must not come back to life.
  const std::optional<TimeRange> next = ledger_.FirstFrom(newest.to);
  if (newest.empty() || !next || !IsLongGap(newest, next->from)) return;
  for (AlertState& alert : alerts_) alert = alert.AfterGap(newest.to);
}

void RequestSeries::Judge(const SloTerms& terms, std::vector<AlertChange>& changes) {
  if (ledger_.empty()) return;
  const WallTime newest = ledger_.LastBefore(kAllTime.to)->from;
  const AlertStates before = alerts_;
  if (judged_until_) {
    alerts_ = SteppedFrom(*judged_until_, terms);
  } else {
    const EventLedger minutes = ledger_.ForManyQuestions();
    alerts_ =
        ReplayAlertStates(terms.policy, terms.objective, terms.Alerting(minutes),
                          {.range = Instant(newest), .now = newest, .blocked = GapEnds(ledger_)});
  }
  judged_until_ = newest + kMinute;
  for (const Severity severity : kSeverities) {
    const bool firing = alerts_[static_cast<size_t>(severity)].firing;
    if (firing != before[static_cast<size_t>(severity)].firing)
      changes.push_back({Indicator::kRequests, severity, firing, newest});
  }
}

AlertStates RequestSeries::SteppedFrom(WallTime time, const SloTerms& terms) const {
  const std::vector<TimeRange> unjudged = Unite(terms.excluded, GapEnds(ledger_));
  const LedgerView verdicts(ledger_, unjudged);
  AlertStates states = alerts_;
  for (const MinuteCount& count : ledger_.Minutes({time, kAllTime.to})) {
    if (verdicts.Excludes(count.minute)) continue;
    for (const Severity severity : kSeverities) {
      AlertState& state = states[static_cast<size_t>(severity)];
      state =
          AlertRule(terms.policy, terms.objective, severity, verdicts).Step(state, count.minute);
    }
  }
  return states;
}

Figures RequestSeries::Read(const SloTerms& terms, WallTime now) const {
  const LedgerView verdicts = terms.Counted(ledger_);
  Figures figures = ComputeFigures(verdicts, terms.policy, terms.objective, now);
  figures.indicator = Indicator::kRequests;
  figures.good_total = highest_totals_.good;
  figures.bad_total = highest_totals_.bad;
  for (const Severity severity : kSeverities) {
    figures.alert[static_cast<size_t>(severity)] =
        !verdicts.Excludes(now) && Fires(severity, terms, now);
  }
  return figures;
}

std::optional<Severity> RequestSeries::Firing(const SloTerms& terms, WallTime now) const {
  for (const Severity severity : kSeverities) {
    if (Fires(severity, terms, now)) return severity;
  }
  return std::nullopt;
}

// Even a workbook alert cannot follow the clock, since the newest minute is never known.
bool RequestSeries::Fires(Severity severity, const SloTerms& terms, WallTime now) const {
  return alerts_[static_cast<size_t>(severity)].firing && !IsLongGap(extent_.last, now) &&
         !TierWindows(terms.policy, severity).empty();
}

std::vector<MinuteCount> RequestSeries::UnsavedMinutes() const {
  std::vector<MinuteCount> minutes;
  for (const TimeRange& range : unsaved_)
    std::ranges::copy(ledger_.Minutes(range), std::back_inserter(minutes));
  return minutes;
}

TimeRange RequestSeries::unsaved() const {
  return unsaved_.empty() ? TimeRange() : unsaved_.front().Joined(unsaved_.back());
}

void RequestSeries::Reload(EventLedger stored, Extent extent) {
  const std::vector<MinuteCount> unsaved = UnsavedMinutes();
  ledger_ = std::move(stored);
  ledger_.Overwrite(unsaved);
  extent_ = extent;
  extent_.Include(unsaved);
  judged_until_.reset();
}

}  // namespace sloprobe::slo
