#include "slo/time_ledger.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <vector>

#include "base/memory.h"

namespace sloprobe::slo {
namespace {

// How many of the `count` places of a grid come before `time`.
int64_t PlacesBefore(WallTime start, Millis interval, int64_t count, WallTime time) {
  if (time <= start) return 0;
  if (time > start + (count - 1) * interval) return count;
  return (time - start - Millis(1)) / interval + 1;
}

Verdict VerdictOf(const VerdictRun& run) {
  if (!run.idle) return run.good ? Verdict::kGood : Verdict::kBad;
  if (run.idle == IdleCause::kMembersExcluded) return Verdict::kMembersExcluded;
  return run.idle == IdleCause::kScaledToZero ? Verdict::kScaledToZero : Verdict::kStarting;
}

std::optional<IdleCause> IdleCauseOf(Verdict verdict) {
  if (verdict == Verdict::kScaledToZero) return IdleCause::kScaledToZero;
  if (verdict == Verdict::kStarting) return IdleCause::kStarting;
  if (verdict == Verdict::kMembersExcluded) return IdleCause::kMembersExcluded;
  return std::nullopt;
}

void AddRun(const VerdictRun& run, std::vector<VerdictRun>& runs) {
  if (!runs.empty() && runs.back().end() == run.start && runs.back().interval == run.interval &&
      VerdictOf(runs.back()) == VerdictOf(run)) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
}

// The verdicts of `offered` whose whole span lies between two runs of `known`.
std::vector<VerdictRun> RunsInGaps(std::span<const VerdictRun> offered,
                                   std::span<const VerdictRun> known) {
  std::vector<VerdictRun> found;
  for (const VerdictRun& run : offered) {
    auto next = std::ranges::upper_bound(known, run.start, {}, &VerdictRun::start);
    for (;; ++next) {
      const WallTime from = next == known.begin() ? kAllTime.from : std::prev(next)->end();
      const WallTime to = next == known.end() ? kAllTime.to : next->start;
      const VerdictRun part = run.Within({from, to - run.interval + Millis(1)});
      if (part.count > 0) found.push_back(part);
      if (next == known.end() || to > run.last()) break;
    }
  }
  return found;
}

}  // namespace

Weights VerdictRun::weights() const {
  const Millis time = count * interval;
  if (idle) return {.idle = time};
  return good ? Weights{.good = time} : Weights{.bad = time, .failures = count};
}

VerdictRun VerdictRun::Within(TimeRange range) const {
  const int64_t from = PlacesBefore(start, interval, count, range.from);
  const int64_t to = PlacesBefore(start, interval, count, range.to);
  return {start + from * interval, interval, std::max<int64_t>(to - from, 0), good, idle};
}

TimeRange StampsOf(std::span<const VerdictRun> runs) {
  if (runs.empty()) return {};
  return {runs.front().start, runs.back().last() + Millis(1)};
}

TimeRange TimeLedger::Segment::SpanOf(int64_t slot) const {
  return {start + slot * interval, start + (slot + 1) * interval};
}

bool TimeLedger::Segment::Takes(const VerdictRun& run) const {
  if (run.interval != interval) return false;
  const Millis gap = run.start - last().to;
  return gap == Millis(0) || (gap % interval == Millis(0) && !IsLongGap(last(), run.start));
}

void TimeLedger::Segment::Add(const VerdictRun& run) {
  if (const Millis gap = run.start - last().to; gap > Millis(0)) {
    AddPlaces(Verdict::kUnknown, gap / interval);
  }
  AddPlaces(VerdictOf(run), run.count);
}

void TimeLedger::Segment::AddPlaces(Verdict verdict, int64_t count) {
  slots += count;
  if (!cells.empty()) count -= cells.back().Add(verdict, count);
  while (count > 0) count -= cells.emplace_back().Add(verdict, count);
}

Weights TimeLedger::Segment::WeighFrom(WallTime time) const {
  int64_t good = 0;
  int64_t bad = 0;
  int64_t idle = 0;
  int64_t left = slots - PlacesBefore(start, interval, slots, time);
  for (auto cell = cells.rbegin(); left > 0; ++cell) {
    const int64_t place = std::max<int64_t>(cell->size() - left, 0);
    good += cell->Count(Verdict::kGood, place, cell->size());
    bad += cell->Count(Verdict::kBad, place, cell->size());
    if (cell->idle()) idle += cell->size() - place;
    left -= cell->size();
  }
  return {good * interval, bad * interval, bad, idle * interval};
}

Weights TimeLedger::Segment::WeighBefore(WallTime time) const {
  int64_t good = 0;
  int64_t bad = 0;
  int64_t idle = 0;
  int64_t left = PlacesBefore(start, interval, slots, time);
  for (auto cell = cells.begin(); left > 0; ++cell) {
    const int64_t count = std::min(cell->size(), left);
    good += cell->Count(Verdict::kGood, 0, count);
    bad += cell->Count(Verdict::kBad, 0, count);
    if (cell->idle()) idle += count;
    left -= count;
  }
  return {good * interval, bad * interval, bad, idle * interval};
}

int64_t TimeLedger::Segment::NearestKnown(int64_t slot, int64_t step) const {
  auto cell = cells.begin();
  int64_t base = 0;  // The slot at which the cell begins.
  for (;; slot += step) {
    while (slot >= base + cell->size()) base += (cell++)->size();
    while (slot < base) base -= (--cell)->size();
    if (cell->At(slot - base) != Verdict::kUnknown) return slot;
  }
}

void TimeLedger::Segment::AddRuns(TimeRange range, std::vector<VerdictRun>& runs) const {
  const int64_t from = PlacesBefore(start, interval, slots, range.from);
  const int64_t to = PlacesBefore(start, interval, slots, range.to);
  int64_t base = 0;  // The slot at which the cell begins.
  for (const Cell& cell : cells) {
    const int64_t end = std::min(base + cell.size(), to);
    for (int64_t slot = std::max(base, from); slot < end;) {
      const Verdict verdict = cell.At(slot - base);
      const int64_t count = std::min(cell.StretchAt(slot - base), end - slot);
      if (verdict != Verdict::kUnknown) {
        AddRun({start + slot * interval, interval, count, verdict == Verdict::kGood,
                IdleCauseOf(verdict)},
               runs);
      }
      slot += count;
    }
    base += cell.size();
  }
}

bool TimeLedger::Append(const VerdictRun& run) {
  if (run.count <= 0 || run.interval <= Millis(0)) return false;
  if (!empty()) {
    const TimeRange before = segments_.back().last();
    if (run.start <= before.from) return false;
    if (run.start < before.to) CutLastVerdictAt(run.start);
  }
  if (empty() || segments_.back().cells.size() >= cells_in_a_segment_ ||
      !segments_.back().Takes(run)) {
    // Room left by doubling would take as much again as the verdicts do.
    if (!empty()) segments_.back().cells.shrink_to_fit();
    if (segments_.size() == segments_.capacity()) segments_.reserve(segments_.size() * 5 / 4 + 1);
    segments_.push_back({run.start, run.interval});
  }
  sum_ = sum_ + run.weights();
  segments_.back().Add(run);
  segments_.back().sum = sum_;
  return true;
}

void TimeLedger::CutLastVerdictAt(WallTime time) {
  std::vector<VerdictRun> runs = DetachFrom(kAllTime.to);
  const VerdictRun cut = {runs.back().last(), time - runs.back().last(), 1, runs.back().good,
                          runs.back().idle};
  --runs.back().count;
  for (const VerdictRun& run : runs) Append(run);
  Append(cut);
}

void TimeLedger::Overwrite(std::span<const VerdictRun> runs) {
  const TimeRange stamps = StampsOf(runs);
  if (stamps.empty()) return;
  const std::vector<VerdictRun> old =
      last() < stamps.from ? std::vector<VerdictRun>() : DetachFrom(stamps.from);
  for (const VerdictRun& run : old) Append(run.Within({kAllTime.from, stamps.from}));
  for (const VerdictRun& run : runs) Append(run);
  for (const VerdictRun& run : old) Append(run.Within({stamps.to, kAllTime.to}));
}

std::vector<VerdictRun> TimeLedger::Fill(std::span<const VerdictRun> runs) {
  if (runs.empty()) return {};
  const std::vector<VerdictRun> known = DetachFrom(runs.front().start);
  std::vector<VerdictRun> found = RunsInGaps(runs, known);
  std::vector<VerdictRun> merged;
  std::ranges::merge(known, found, std::back_inserter(merged), {}, &VerdictRun::start,
                     &VerdictRun::start);
  for (const VerdictRun& run : merged) Append(run);
  return found;
}

TimeRange TimeLedger::MarkBad(std::span<const TimeRange> united) {
  if (united.empty()) return {};
  TimeRange marked;
  for (VerdictRun rest : DetachFrom(united.front().from)) {
    for (const TimeRange& range : Overlapping(united, {rest.start, rest.end()})) {
      VerdictRun inside = rest.Within({range.from, range.to - rest.interval + Millis(1)});
      if (!inside.good || inside.count == 0) continue;
      inside.good = false;
      Append(rest.Within({rest.start, inside.start}));
      Append(inside);
      rest = rest.Within({inside.end(), rest.end()});
      marked = marked.Joined(StampsOf({&inside, 1}));
    }
    Append(rest);
  }
  return marked;
}

std::vector<VerdictRun> TimeLedger::DetachFrom(WallTime time) {
  if (empty()) return {};
  const size_t kept = Find(time);
  std::vector<VerdictRun> runs = Runs({segments_[kept].start, kAllTime.to});
  sum_ = SumBefore(segments_[kept].start);
  segments_.resize(kept);
  return runs;
}

void TimeLedger::Prune(WallTime time) {
  if (empty() || time <= segments_.front().start) return;
  forgotten_ = SumBefore(time);
  auto edge = segments_.begin() + static_cast<ptrdiff_t>(Find(time));
  std::vector<VerdictRun> kept;
  edge->AddRuns({time, kAllTime.to}, kept);
  if (kept.empty()) {
    ++edge;
  } else {
    *edge = {.start = kept.front().start, .interval = edge->interval, .sum = edge->sum};
    for (const VerdictRun& run : kept) edge->Add(run);
  }
  segments_.erase(segments_.begin(), edge);
}

size_t TimeLedger::Find(WallTime time) const {
  const auto after = std::ranges::lower_bound(segments_, time, {}, &Segment::start);
  return std::max<ptrdiff_t>(after - segments_.begin(), 1) - 1;
}

Weights TimeLedger::SumBefore(WallTime time) const {
  if (empty() || time > *last()) return sum_;
  const size_t index = Find(time);
  const Segment& segment = segments_[index];
  // From the nearer end: a short window starts near the last verdict, the SLO's near the first.
  if (time - segment.start > segment.last().to - time) return segment.sum - segment.WeighFrom(time);
  return (index == 0 ? forgotten_ : segments_[index - 1].sum) + segment.WeighBefore(time);
}

Weights TimeLedger::Weigh(TimeRange range) const {
  return range.empty() ? Weights() : SumBefore(range.to) - SumBefore(range.from);
}

Millis TimeLedger::Covered(TimeRange range) const {
  const Weights weights = Weigh(range);
  return weights.total().time() + weights.idle;
}

std::optional<TimeRange> TimeLedger::FirstFrom(WallTime time) const {
  if (last() < time) return std::nullopt;
  size_t index = Find(time);
  if (segments_[index].last().from < time) ++index;
  const Segment& segment = segments_[index];
  const int64_t slot = PlacesBefore(segment.start, segment.interval, segment.slots, time);
  return segment.SpanOf(segment.NearestKnown(slot, 1));
}

std::optional<TimeRange> TimeLedger::LastBefore(WallTime time) const {
  if (empty() || time <= segments_.front().start) return std::nullopt;
  const Segment& segment = segments_[Find(time)];
  if (segment.last().from < time) return segment.last();
  const int64_t slot = PlacesBefore(segment.start, segment.interval, segment.slots, time) - 1;
  return segment.SpanOf(segment.NearestKnown(slot, -1));
}

std::vector<WallTime> TimeLedger::LongGaps(TimeRange range) const {
  std::vector<WallTime> gaps;
  for (size_t i = Find(range.from); i < segments_.size() && segments_[i].start < range.to; ++i) {
    const TimeRange verdict = segments_[i].last();
    const WallTime next = i + 1 < segments_.size() ? segments_[i + 1].start : kAllTime.to;
    if (range.Contains(verdict.from) && IsLongGap(verdict, std::min(next, range.to - Millis(1)))) {
      gaps.push_back(verdict.to);
    }
  }
  return gaps;
}

std::vector<VerdictRun> TimeLedger::Runs(TimeRange range) const {
  std::vector<VerdictRun> runs;
  for (size_t i = Find(range.from); i < segments_.size() && segments_[i].start < range.to; ++i) {
    segments_[i].AddRuns(range, runs);
  }
  return runs;
}

TimeLedger TimeLedger::ForManyQuestions() const {
  TimeLedger copy;
  copy.cells_in_a_segment_ = 4;
  for (const Segment& segment : segments_) {
    std::vector<VerdictRun> runs;
    segment.AddRuns(kAllTime, runs);
    for (const VerdictRun& run : runs) copy.Append(run);
  }
  return copy;
}

std::optional<WallTime> TimeLedger::first() const {
  if (empty()) return std::nullopt;
  return segments_.front().start;
}

std::optional<WallTime> TimeLedger::last() const {
  if (empty()) return std::nullopt;
  return segments_.back().last().from;
}

size_t TimeLedger::MemoryBytes() const {
  size_t bytes = sizeof(TimeLedger) + HeapBytesOf(segments_);
  for (const Segment& segment : segments_) bytes += HeapBytesOf(segment.cells);
  return bytes;
}

Millis DisputedTime(const TimeLedger& a, const TimeLedger& b) {
  const std::vector<VerdictRun> ours = a.Runs();
  const std::vector<VerdictRun> theirs = b.Runs();
  Millis disputed{};
  auto our = ours.begin();
  auto their = theirs.begin();
  while (our != ours.end() && their != theirs.end()) {
    const TimeRange shared = TimeRange{our->start, our->end()}.Within({their->start, their->end()});
    if (!our->idle && !their->idle && our->good != their->good) disputed += shared.length();
    ++(our->end() < their->end() ? our : their);
  }
  return disputed;
}

}  // namespace sloprobe::slo
