#ifndef SLOPROBE_SLO_REQUEST_SERIES_H_
#define SLOPROBE_SLO_REQUEST_SERIES_H_

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slo/event_ledger.h"
#include "slo/record.h"
#include "slo/series.h"

namespace sloprobe::slo {

// One SLO on requests as time goes on: what SloSeries is for one on time. Its minutes come in any
// order and may be corrected, so counting them and judging the alerts are two steps.
class RequestSeries {
 public:
  // `live_since` tells the minutes that count towards the totals from a past that is being filled.
  void Count(std::span<const MinuteCount> minutes, const SloTerms& terms, WallTime live_since);

  // Brings the alerts up to the newest minute, and appends what they did to `changes`. Where an
  // older past has changed, they become what a replay of it gives.
  void Judge(const SloTerms& terms, std::vector<AlertChange>& changes);

  // Adds what the ledger gains from `other`, and says whether that was anything.
  bool Fill(const EventLedger& other);

  Figures Read(const SloTerms& terms, WallTime now) const;
  // The more urgent of the alerts that fire, unless `now` is excluded.
  std::optional<Severity> Firing(const SloTerms& terms, WallTime now) const;

  void SetAlerts(const AlertStates& alerts) { alerts_ = alerts; }

  // These are as those of SloSeries.
  std::vector<MinuteCount> UnsavedMinutes() const;
  TimeRange unsaved() const;
  void MarkSaved() { unsaved_.clear(); }
  void MarkAllUnsaved() { unsaved_ = ledger_.Known(); }
  void Reload(EventLedger stored, Extent extent);
  void ForgetBefore(WallTime time) { ledger_.Prune(time); }

  const EventLedger& ledger() const { return ledger_; }
  const Extent& extent() const { return extent_; }
  const AlertStates& alerts() const { return alerts_; }

 private:
  void Enter(std::span<const MinuteCount> changed);
  AlertStates SteppedFrom(WallTime time, const SloTerms& terms) const;
  bool Fires(Severity severity, const SloTerms& terms, WallTime now) const;

  EventLedger ledger_;
  Extent extent_;
  AlertStates alerts_;
  std::vector<TimeRange> unsaved_;        // As Unite gives it.
  std::optional<WallTime> judged_until_;  // Absent while the alerts need a replay.

  std::optional<WallTime> totals_from_;
  Weights totals_;
  Weights highest_totals_;  // A correction may take events back, but a counter must not fall.
};

// Why the newest minutes of an SLO on requests could not be read.
struct ReadProblem {
  enum class Reason { kUnavailable, kPartial, kRefused, kLimit, kNoSeries };

  bool operator==(const ReadProblem&) const = default;

  Reason reason = Reason::kUnavailable;
  std::string error;
};

constexpr std::string_view Name(ReadProblem::Reason reason) {
  constexpr std::array<std::string_view, 5> kNames = {"unavailable", "partial", "refused", "limit",
                                                      "no_series"};
  return kNames[static_cast<size_t>(reason)];
}

// What the producer of an SLO on requests tells people of its work.
struct RequestReading {
  std::string request_slo;  // As in Rules.
  // What is counted, as PromQL. One of the last two is empty, and the first is for a ratio.
  std::string total;
  std::string bad;
  std::string good;
  double filled = 0;  // The share of the window that has been asked for.
  std::optional<ReadProblem> problem;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REQUEST_SERIES_H_
