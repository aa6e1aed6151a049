#ifndef SLOPROBE_SLO_TIME_LEDGER_H_
#define SLOPROBE_SLO_TIME_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "slo/cell.h"
#include "slo/idle_cause.h"
#include "slo/ledger.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// `count` equal verdicts, stamped start, start + interval, and so on.
struct VerdictRun {
  bool operator==(const VerdictRun&) const = default;
  WallTime last() const { return end() - interval; }
  WallTime end() const { return start + count * interval; }
  Weights weights() const;
  // Those of its verdicts that are stamped in `range`, which may be none.
  VerdictRun Within(TimeRange range) const;

  WallTime start;
  Millis interval{};
  int64_t count = 1;
  bool good = false;
  std::optional<IdleCause> idle;  // With one they are not bad, though `good` is false.
};

// From the first stamp of `runs`, which are in order, up to and including the last.
TimeRange StampsOf(std::span<const VerdictRun> runs);

// The ledger in which each verdict is wholly good, bad or idle, and weighs the time that it covers.
//
// Verdicts on one grid are packed into segments that carry running sums, so a question about any
// range takes two binary searches and two short scans. A quiet stretch takes four bytes, a lone
// failure or a gap eight, and a noisy stretch under three bits a verdict.
class TimeLedger final : public Ledger {
 public:
  // False, with nothing changed, unless `run` has verdicts and starts after the last stamp here.
  // If the last verdict still lasts then, it is cut short.
  bool Append(const VerdictRun& run);
  // Puts `runs`, which are in order, in place of the verdicts stamped from their first stamp to
  // their last.
  void Overwrite(std::span<const VerdictRun> runs);
  // Adds those verdicts of `runs` whose whole span is unknown time, and gives them.
  std::vector<VerdictRun> Fill(std::span<const VerdictRun> runs);
  // Makes bad each good verdict whose whole span is in `united`, and gives the stamps of those.
  TimeRange MarkBad(std::span<const TimeRange> united);
  // Forgets the verdicts stamped before `time`.
  void Prune(WallTime time);

  Weights Weigh(TimeRange range) const override;
  Millis Covered(TimeRange range) const override;
  Amount BudgetBase(Millis span, const Weights& /*weights*/) const override { return span; }
  std::optional<TimeRange> FirstFrom(WallTime time) const override;
  std::optional<TimeRange> LastBefore(WallTime time) const override;
  std::vector<WallTime> LongGaps(TimeRange range) const override;

  // The verdicts stamped in `range`, in order, in as few runs as can hold them.
  std::vector<VerdictRun> Runs(TimeRange range = kAllTime) const;
  // The same verdicts in smaller segments: several times the memory, and as much quicker to ask.
  TimeLedger ForManyQuestions() const;

  bool empty() const { return segments_.empty(); }
  bool has_bad() const { return !empty() && sum_.bad != forgotten_.bad; }
  // The oldest stamp and the newest.
  std::optional<WallTime> first() const;
  std::optional<WallTime> last() const;
  size_t MemoryBytes() const;

 private:
  // `slots` places on one grid. The first and the last hold a verdict, and no gap in it is long.
  struct Segment {
    TimeRange SpanOf(int64_t slot) const;
    TimeRange last() const { return SpanOf(slots - 1); }
    // Whether `run`, which starts no earlier than this ends, can be added.
    bool Takes(const VerdictRun& run) const;
    void Add(const VerdictRun& run);
    void AddPlaces(Verdict verdict, int64_t count);
    // Of the verdicts stamped at `time` or later.
    Weights WeighFrom(WallTime time) const;
    // Of those stamped before it.
    Weights WeighBefore(WallTime time) const;
    // The first slot with a verdict from `slot` on, going by `step`, which is 1 or -1.
    int64_t NearestKnown(int64_t slot, int64_t step) const;
    void AddRuns(TimeRange range, std::vector<VerdictRun>& runs) const;

    WallTime start;
    Millis interval{};
    int64_t slots = 0;
    Weights sum;  // A running one, over this segment and the earlier ones.
    std::vector<Cell> cells;
  };

  // The index of the last segment that starts before `time`, or else 0.
  size_t Find(WallTime time) const;
  Weights SumBefore(WallTime time) const;
  // Takes out the segment that Find gives and all later ones, and gives their verdicts.
  std::vector<VerdictRun> DetachFrom(WallTime time);
  void CutLastVerdictAt(WallTime time);

  size_t cells_in_a_segment_ = 124;  // Bounds the scan of one lookup.
  std::vector<Segment> segments_;
  // The running sum before the first segment, and after the last.
  Weights forgotten_;
  Weights sum_;
};

// The time that one calls good and the other bad.
Millis DisputedTime(const TimeLedger& a, const TimeLedger& b);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_TIME_LEDGER_H_
