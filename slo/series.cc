#include "slo/series.h"

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace sloprobe::slo {

bool SloSeries::Record(const VerdictRun& verdict, const SloTerms& terms,
                       std::vector<AlertChange>& changes) {
  const std::optional<WallTime> gap = LongGapBefore(verdict.start);
  if (!Enter(verdict)) return false;
  const LedgerView verdicts(ledger_, terms.excluded);
  const bool counts = !verdict.idle && !verdicts.Excludes(verdict.start);
  if (counts) AddToTotals(verdict);
  for (const Severity severity : kSeverities) {
    const AlertState& state = alerts_[static_cast<size_t>(severity)];
    if (gap) ChangeAlert(severity, state.AfterGap(*gap), *gap, changes);
    if (!counts) continue;
    const AlertRule rule(terms.policy, terms.objective, severity, verdicts);
    ChangeAlert(severity, rule.Step(state, verdict.start), verdict.start, changes);
  }
  return true;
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
  Figures figures =
      ComputeFigures(LedgerView(ledger_, terms.excluded), terms.policy, terms.objective,
                     LongGapBefore(now) ? AlertStates() : alerts_, now);
  figures.indicator = indicator_;
  figures.good_total = totals_.good;
  figures.bad_total = totals_.bad;
  return figures;
}

std::optional<Severity> SloSeries::Firing(const SloTerms& terms, WallTime now) const {
  const bool damped = terms.policy.alerts.style == AlertPolicy::Style::kDamped;
  const LedgerView verdicts(ledger_, terms.excluded);
  for (const Severity severity : kSeverities) {
    const AlertState& state = alerts_[static_cast<size_t>(severity)];
    if (damped && (!state.firing || LongGapBefore(now))) continue;
    if (AlertRule(terms.policy, terms.objective, severity, verdicts).Firing(state, now)) {
      return severity;
    }
  }
  return std::nullopt;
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
