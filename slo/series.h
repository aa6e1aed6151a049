#ifndef SLOPROBE_SLO_SERIES_H_
#define SLOPROBE_SLO_SERIES_H_

#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "slo/alert.h"
#include "slo/blockage.h"
#include "slo/figures.h"
#include "slo/record.h"
#include "slo/time_ledger.h"

namespace sloprobe::slo {

// What one SLO is held to.
struct SloTerms {
  // What figures count, and what alerts go by.
  LedgerView Counted(const Ledger& ledger) const;
  LedgerView Alerting(const Ledger& ledger) const;

  const Policy& policy;
  Objective objective;
  std::span<const TimeRange> excluded;  // As Unite gives it.
  Blocking blocking;
};

struct AlertChange {
  Indicator indicator = Indicator::kAvailability;
  Severity severity = Severity::kPage;
  bool firing = false;
  WallTime time;
};

// One SLO as time goes on: its ledger, and the state of its alerts. It takes verdicts from any
// producer, sees to it that no time has two, and steps the alerts after each. The ledger may hold
// only a part of the past, which the owner chooses. The terms come with each call, since they can
// change at any time and then apply to the past too.
class SloSeries {
 public:
  explicit SloSeries(Indicator indicator = Indicator::kAvailability) : indicator_(indicator) {}

  // False if the time has a verdict already. Otherwise appends what the alerts did to `changes`.
  bool Record(const VerdictRun& verdict, const SloTerms& terms, std::vector<AlertChange>& changes);
  // Steps the alerts over those verdicts that were waiting for a parent, and need wait no more.
  void CatchUp(const SloTerms& terms, std::vector<AlertChange>& changes);
  // For a series that is made anew in place of `former`, with the same span of verdicts.
  void KeepTotalsOf(const SloSeries& former);
  Figures Read(const SloTerms& terms, WallTime now) const;
  // The more urgent of the alerts that fire, unless `now` is excluded.
  std::optional<Severity> Firing(const SloTerms& terms, WallTime now) const;

  // Adds the verdicts of `runs` that lie in unknown time, and gives them.
  std::vector<VerdictRun> Fill(std::span<const VerdictRun> runs);
  // As the ledger's. Says whether any verdict changed.
  bool MarkBad(std::span<const TimeRange> united);
  void SetAlerts(const AlertStates& alerts) { alerts_ = alerts; }

  // Where the long gap began that reaches up to `time`, if there is one.
  std::optional<WallTime> LongGapBefore(WallTime time) const;

  // The verdicts that were added or cut short since MarkSaved.
  std::vector<VerdictRun> UnsavedRuns() const { return ledger_.Runs(unsaved_); }
  TimeRange unsaved() const { return unsaved_; }
  void MarkSaved() { unsaved_ = {}; }
  void MarkAllUnsaved();
  // Takes another part of the past from the store, which must include the unsaved time.
  void Reload(TimeLedger stored, Extent extent);
  void ForgetBefore(WallTime time) { ledger_.Prune(time); }

  const TimeLedger& ledger() const { return ledger_; }
  const Extent& extent() const { return extent_; }
  const AlertStates& alerts() const { return alerts_; }
  bool awaits_parents() const { return unsettled_from_.has_value(); }

 private:
  bool Enter(const VerdictRun& verdict);
  // `gap` is where the long gap before it began.
  void Settle(const VerdictRun& verdict, std::optional<WallTime> gap, const SloTerms& terms,
              std::vector<AlertChange>& changes);
  bool Fires(Severity severity, const SloTerms& terms, WallTime now) const;
  void AddToTotals(const VerdictRun& verdict);
  void ChangeAlert(Severity severity, const AlertState& next, WallTime time,
                   std::vector<AlertChange>& changes);

  Indicator indicator_;
  TimeLedger ledger_;
  Extent extent_;
  AlertStates alerts_;
  TimeRange unsaved_;  // Stamps.
  Weights totals_;
  TimeRange last_counted_;
  std::optional<WallTime> unsettled_from_;  // The first stamp that waits for a parent.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_SERIES_H_
