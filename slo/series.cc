#include "slo/series.h"

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace sloprobe::slo {

LedgerView SloTerms::Counted(const Ledger& ledger) const {
  if (!blocking.blockage || !blocking.blockage->excuses) return {ledger, excluded};
  return {ledger, excluded, blocking.blockage->ranges};
}

LedgerView SloTerms::Alerting(const Ledger& ledger) const {
  if (!blocking.blockage) return {ledger, excluded};
  return {ledger, excluded, blocking.blockage->ranges, LedgerView::Blocked::kAllExcluded};
}

bool SloSeries::Record(const VerdictRun& verdict, const SloTerms& terms,
                       std::vector<AlertChange>& changes) {
  const std::optional<WallTime> gap = LongGapBefore(verdict.start);
  if (!Enter(verdict)) return false;
  if (!unsettled_from_ && verdict.start < terms.blocking.decided_until) {
    Settle(verdict, gap, terms, changes);
  } else {
    unsettled_from_ = Earlier(unsettled_from_, verdict.start);
    CatchUp(terms, changes);
  }
  return true;
}

void SloSeries::CatchUp(const SloTerms& terms, std::vector<AlertChange>& changes) {
  const WallTime decided = terms.blocking.DecidedAt(extent_.last.from);
  while (unsettled_from_) {
    const std::optional<TimeRange> span = ledger_.FirstFrom(*unsettled_from_);
    if (!span) unsettled_from_.reset();
    if (!span || span->from >= decided) return;
    const std::optional<TimeRange> previous = ledger_.LastBefore(span->from);
    const bool follows_gap = previous && IsLongGap(*previous, span->from);
    Settle(ledger_.Runs(Instant(span->from)).front(),
           follows_gap ? std::optional(previous->to) : std::nullopt, terms, changes);
    unsettled_from_ = span->to;
  }
}

void SloSeries::Settle(const VerdictRun& verdict, std::optional<WallTime> gap,
                       const SloTerms& terms, std::vector<AlertChange>& changes) {
  const LedgerView verdicts = terms.Alerting(ledger_);
  const Blockage* const blockage = terms.blocking.blockage.get();
  const bool counts = !verdict.idle && !verdicts.Excludes(verdict.start);
  const bool blocked =
      blockage != nullptr && !Overlapping(blockage->ranges, Instant(verdict.start)).empty();
  if (counts && (verdict.good || !blocked || !blockage->excuses)) AddToTotals(verdict);
  for (const Severity severity : kSeverities) {
    const AlertState& state = alerts_[static_cast<size_t>(severity)];
    if (gap) ChangeAlert(severity, state.AfterGap(*gap), *gap, changes);
    if (!counts || blocked) continue;
    const AlertRule rule(terms.policy, terms.objective, severity, verdicts);
    ChangeAlert(severity, rule.Step(state, verdict.start), verdict.start, changes);
  }
}

void SloSeries::KeepTotalsOf(const SloSeries& former) {
  totals_ = former.totals_;
  last_counted_ = former.last_counted_;
  unsettled_from_ = former.unsettled_from_;
}

bool SloSeries::Enter(const VerdictRun& verdict) {
  // There are later stamps only once the clock has stepped back. Then only unknown time is filled.
  const std::optional<TimeRange> next = ledger_.FirstFrom(verdict.start);
  if (next && next->from < verdict.end()) return false;
  const std::optional<TimeRange> previous = ledger_.LastBefore(verdict.start);
  const bool cuts_previous = previous && previous->to > verdict.start;
  if (cuts_previous && extent_.last.from > verdict.start) return false;
  ledger_.Overwrite({&verdict, 1});
  extent_.Include({&verdict, 1});
  unsaved_ =
      unsaved_.Joined({cuts_previous ? previous->from : verdict.start, verdict.last() + Millis(1)});
  return true;
}

// A counter cannot give back the time of a verdict that is cut short, so it skips that time.
void SloSeries::AddToTotals(const VerdictRun& verdict) {
  const WallTime from = last_counted_.Contains(verdict.start) ? last_counted_.to : verdict.start;
  if (from >= verdict.end()) return;
  totals_ = totals_ + VerdictRun{from, verdict.end() - from, 1, verdict.good}.weights();
  last_counted_ = {verdict.start, verdict.end()};
}

void SloSeries::ChangeAlert(Severity severity, const AlertState& next, WallTime time,
                            std::vector<AlertChange>& changes) {
  AlertState& state = alerts_[static_cast<size_t>(severity)];
  if (next.firing != state.firing) changes.push_back({indicator_, severity, next.firing, time});
  state = next;
}

Figures SloSeries::Read(const SloTerms& terms, WallTime now) const {
  const LedgerView verdicts = terms.Counted(ledger_);
  Figures figures = ComputeFigures(verdicts, terms.policy, terms.objective, now);
  figures.indicator = indicator_;
  figures.good_total = totals_.good;
  figures.bad_total = totals_.bad;
  for (const Severity severity : kSeverities) {
    figures.alert[static_cast<size_t>(severity)] =
        !verdicts.Excludes(now) && Fires(severity, terms, now);
  }
  return figures;
}

std::optional<Severity> SloSeries::Firing(const SloTerms& terms, WallTime now) const {
  for (const Severity severity : kSeverities) {
    if (Fires(severity, terms, now)) return severity;
  }
  return std::nullopt;
}

// With parents, a workbook alert cannot follow the clock: the newest verdicts may yet be blocked.
bool SloSeries::Fires(Severity severity, const SloTerms& terms, WallTime now) const {
  const AlertState& state = alerts_[static_cast<size_t>(severity)];
  const bool damped = terms.policy.alerts.style == AlertPolicy::Style::kDamped;
  const bool keeps_state = damped || terms.blocking.blockage;
  if (keeps_state && (!state.firing || LongGapBefore(now))) return false;
  const LedgerView verdicts = terms.Alerting(ledger_);
  const AlertRule rule(terms.policy, terms.objective, severity, verdicts);
  return keeps_state ? rule.longest_window() > Millis(0) : rule.FiresAt(now);
}

std::vector<VerdictRun> SloSeries::Fill(std::span<const VerdictRun> runs) {
  std::vector<VerdictRun> added = ledger_.Fill(runs);
  extent_.Include(added);
  unsaved_ = unsaved_.Joined(StampsOf(added));
  return added;
}

bool SloSeries::MarkBad(std::span<const TimeRange> united) {
  const TimeRange marked = ledger_.MarkBad(united);
  unsaved_ = unsaved_.Joined(marked);
  return !marked.empty();
}

std::optional<WallTime> SloSeries::LongGapBefore(WallTime time) const {
  const std::optional<TimeRange> last = !extent_.empty() && extent_.last.from <= time
                                            ? extent_.last
                                            : ledger_.LastBefore(time + Millis(1));
  if (!last || !IsLongGap(*last, time)) return std::nullopt;
  return last->to;
}

void SloSeries::MarkAllUnsaved() {
  if (!ledger_.empty()) unsaved_ = {*ledger_.first(), *ledger_.last() + Millis(1)};
}

void SloSeries::Reload(TimeLedger stored, Extent extent) {
  const std::vector<VerdictRun> unsaved = UnsavedRuns();
  ledger_ = std::move(stored);
  ledger_.Overwrite(unsaved);
  extent_ = extent;
  extent_.Include(unsaved);
}

}  // namespace sloprobe::slo
