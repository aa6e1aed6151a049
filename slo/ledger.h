#ifndef SLOPROBE_SLO_LEDGER_H_
#define SLOPROBE_SLO_LEDGER_H_

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// How much good or bad there was: milliseconds in a ledger that weighs time, and thousandths of
// an event in one that counts them.
class Amount {
 public:
  static constexpr int64_t kOneEvent = 1000;

  constexpr Amount() = default;
  constexpr explicit Amount(int64_t count) : count_(count) {}
  template <typename Rep, typename Period>
  // NOLINTNEXTLINE(google-explicit-constructor): any span of time is an amount.
  constexpr Amount(std::chrono::duration<Rep, Period> time) : count_(Millis(time).count()) {}

  constexpr int64_t count() const { return count_; }
  // Only for an amount of time.
  constexpr Millis time() const { return Millis(count_); }
  // Only for an amount of events.
  constexpr double events() const { return static_cast<double>(count_) / kOneEvent; }

  friend constexpr auto operator<=>(Amount, Amount) = default;
  friend constexpr Amount operator+(Amount a, Amount b) { return Amount(a.count_ + b.count_); }
  friend constexpr Amount operator-(Amount a, Amount b) { return Amount(a.count_ - b.count_); }

 private:
  int64_t count_ = 0;
};

// What some verdicts add up to.
struct Weights {
  bool operator==(const Weights&) const = default;
  Amount total() const { return good + bad; }
  bool empty() const { return total() == Amount(); }
  Weights operator+(const Weights& other) const {
    return {good + other.good, bad + other.bad, failures + other.failures, idle + other.idle};
  }
  Weights operator-(const Weights& other) const {
    return {good - other.good, bad - other.bad, failures - other.failures, idle - other.idle};
  }

  Amount good;
  Amount bad;
  int64_t failures = 0;  // Bad probes or events, however little they weigh.
  Millis idle{};         // Time that has a verdict, but is neither good nor bad.
};

// Whether the unknown time from the end of `verdict` until `time` is a long gap: one that ends an
// outage, clears an alert and makes the up state unknown.
constexpr bool IsLongGap(TimeRange verdict, WallTime time) {
  const Millis gap = time - verdict.to;
  return gap > std::chrono::minutes(15) && gap > 3 * (verdict.to - verdict.from);
}

// A ledger holds the verdicts of one SLO, and answers "how much good and bad was there in this
// range?". A verdict covers a span of time, which no other overlaps, and belongs wholly to the
// range in which that span begins: its stamp. Figures, alerts, maintenance and reports ask nothing
// but what is here, so they serve a ledger that counts events as well as one that weighs time.
class Ledger {
 public:
  virtual ~Ledger() = default;

  // Both are of the verdicts stamped in `range`.
  virtual Weights Weigh(TimeRange range) const = 0;
  virtual Millis Covered(TimeRange range) const = 0;

  // What an error budget over `span` is a share of, given the `weights` found there: the length of
  // the span, or all of its events.
  virtual Amount BudgetBase(Millis span, const Weights& weights) const = 0;

  // Where a window that is meant to end at `now` should end, lest it hold time that nothing can
  // have judged yet.
  virtual WallTime CountedUntil(WallTime now) const { return now; }
  // What coverage is a share of, for the stamps in `range`, over which `elapsed` has passed.
  virtual Millis Coverable(TimeRange /*range*/, Millis elapsed) const { return elapsed; }

  // The span of the first verdict stamped at `time` or later, and of the last stamped before it.
  virtual std::optional<TimeRange> FirstFrom(WallTime time) const = 0;
  virtual std::optional<TimeRange> LastBefore(WallTime time) const = 0;

  // Where each long gap begins, in order, after the verdicts stamped in `range`. The last gap is
  // measured up to the end of `range`.
  virtual std::vector<WallTime> LongGaps(TimeRange range) const = 0;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_LEDGER_H_
