#include "slo/ledger.h"

#include <algorithm>
#include <iterator>

#include "base/memory.h"

namespace sloprobe::slo {
namespace {

// Bounds the scan of one lookup.
constexpr size_t kCellsInASegment = 124;

// How many of the `count` places of a grid come before `time`.
int64_t PlacesBefore(WallTime start, Millis interval, int64_t count, WallTime time) {
  if (time <= start) return 0;
  return std::min(count, (time - start - Millis(1)) / interval + 1);
}

Weights WeightOf(const ProbeRun& run) {
  const Millis weight = run.count * run.interval;
  return run.good ? Weights{.good = weight} : Weights{.bad = weight, .bad_probes = run.count};
}

void AddRun(const ProbeRun& run, std::vector<ProbeRun>& runs) {
  if (!runs.empty() && runs.back().end() == run.start && runs.back().interval == run.interval &&
      runs.back().good == run.good) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
}

// The probes of `offered` whose whole interval lies between two runs of `known`.
std::vector<ProbeRun> RunsInGaps(std::span<const ProbeRun> offered,
                                 std::span<const ProbeRun> known) {
  std::vector<ProbeRun> found;
  for (const ProbeRun& run : offered) {
    auto next = std::ranges::upper_bound(known, run.start, {}, &ProbeRun::start);
    for (;; ++next) {
      const WallTime from = next == known.begin() ? kAllTime.from : std::prev(next)->end();
      const WallTime to = next == known.end() ? kAllTime.to : next->start;
      const ProbeRun part = run.Within({from, to - run.interval + Millis(1)});
      if (part.count > 0) found.push_back(part);
      if (next == known.end() || to > run.last()) break;
    }
  }
  return found;
}

}  // namespace

ProbeRun ProbeRun::Within(TimeRange range) const {
  const int64_t from = PlacesBefore(start, interval, count, range.from);
  const int64_t to = PlacesBefore(start, interval, count, range.to);
  return {start + from * interval, interval, std::max<int64_t>(to - from, 0), good};
}

bool Ledger::Segment::Takes(const ProbeRun& run) const {
  const Millis offset = run.start - start;
  return run.interval == interval && offset % interval == Millis(0) &&
         offset / interval - slots <= Cell::kMostSame && cells.size() < kCellsInASegment;
}

void Ledger::Segment::Add(const ProbeRun& run) {
  AddPlaces(Verdict::kUnknown, (run.start - start) / interval - slots);
  AddPlaces(run.good ? Verdict::kGood : Verdict::kBad, run.count);
}

void Ledger::Segment::AddPlaces(Verdict verdict, int64_t count) {
  slots += count;
  if (count > 0 && !cells.empty()) count -= cells.back().Add(verdict, count);
  while (count > 0) count -= cells.emplace_back().Add(verdict, count);
}

Weights Ledger::Segment::WeighFrom(WallTime time) const {
  int64_t good = 0;
  int64_t bad = 0;
  // From the end, since most windows are short and end now.
  int64_t left = slots - PlacesBefore(start, interval, slots, time);
  for (auto cell = cells.rbegin(); left > 0; ++cell) {
    const int64_t place = std::max<int64_t>(cell->size() - left, 0);
    good += cell->CountFrom(place, Verdict::kGood);
    bad += cell->CountFrom(place, Verdict::kBad);
    left -= cell->size();
  }
  return {good * interval, bad * interval, bad};
}

void Ledger::Segment::AddRuns(TimeRange range, std::vector<ProbeRun>& runs) const {
  const int64_t from = PlacesBefore(start, interval, slots, range.from);
  const int64_t to = PlacesBefore(start, interval, slots, range.to);
  int64_t base = 0;  // The slot at which the cell begins.
  for (const Cell& cell : cells) {
    const int64_t end = std::min(base + cell.size(), to);
    for (int64_t slot = std::max(base, from); slot < end;) {
      const Verdict verdict = cell.At(slot - base);
      const int64_t count = std::min(cell.StretchAt(slot - base), end - slot);
      if (verdict != Verdict::kUnknown) {
        AddRun({start + slot * interval, interval, count, verdict == Verdict::kGood}, runs);
      }
      slot += count;
    }
    base += cell.size();
  }
}

bool Ledger::Append(const ProbeRun& run) {
  if (run.count <= 0 || run.interval <= Millis(0) || (!empty() && run.start <= *last())) {
    return false;
  }
  if (empty() || !segments_.back().Takes(run)) {
    // Room left by doubling would take as much again as the probes do.
    if (!empty()) segments_.back().cells.shrink_to_fit();
    if (segments_.size() == segments_.capacity()) segments_.reserve(segments_.size() * 5 / 4 + 1);
    segments_.push_back({run.start, run.interval});
  }
  sum_ = sum_ + WeightOf(run);
  segments_.back().Add(run);
  segments_.back().sum = sum_;
  return true;
}

Weights Ledger::Fill(std::span<const ProbeRun> runs) {
  if (runs.empty()) return {};
  const size_t kept = Find(runs.front().start);
  const std::vector<ProbeRun> known =
      Runs({empty() ? kAllTime.to : segments_[kept].start, kAllTime.to});
  const std::vector<ProbeRun> found = RunsInGaps(runs, known);
  if (found.empty()) return {};

  std::vector<ProbeRun> merged;
  std::ranges::merge(known, found, std::back_inserter(merged), {}, &ProbeRun::start,
                     &ProbeRun::start);
  const Weights old_sum = sum_;
  if (!empty()) sum_ = SumBefore(segments_[kept].start);
  segments_.resize(kept);
  for (const ProbeRun& run : merged) Append(run);
  return sum_ - old_sum;
}

void Ledger::Prune(WallTime time) {
  if (empty()) return;
  auto edge = segments_.begin() + static_cast<ptrdiff_t>(Find(time));
  std::vector<ProbeRun> kept;
  edge->AddRuns({time, kAllTime.to}, kept);
  if (kept.empty()) {
    ++edge;
  } else {
    *edge = {.start = kept.front().start, .interval = edge->interval, .sum = edge->sum};
    for (const ProbeRun& run : kept) edge->Add(run);
  }
  segments_.erase(segments_.begin(), edge);
}

size_t Ledger::Find(WallTime time) const {
  const auto after = std::ranges::lower_bound(segments_, time, {}, &Segment::start);
  return std::max<ptrdiff_t>(after - segments_.begin(), 1) - 1;
}

Weights Ledger::SumBefore(WallTime time) const {
  if (empty() || time > *last()) return sum_;
  const Segment& segment = segments_[Find(time)];
  return segment.sum - segment.WeighFrom(time);
}

Weights Ledger::Weigh(TimeRange range) const {
  return range.empty() ? Weights() : SumBefore(range.to) - SumBefore(range.from);
}

std::vector<ProbeRun> Ledger::Runs(TimeRange range) const {
  std::vector<ProbeRun> runs;
  for (size_t i = Find(range.from); i < segments_.size() && segments_[i].start < range.to; ++i) {
    segments_[i].AddRuns(range, runs);
  }
  return runs;
}

std::optional<WallTime> Ledger::first() const {
  if (empty()) return std::nullopt;
  return segments_.front().start;
}

std::optional<WallTime> Ledger::last() const {
  if (empty()) return std::nullopt;
  const Segment& segment = segments_.back();
  return segment.start + (segment.slots - 1) * segment.interval;
}

size_t Ledger::MemoryBytes() const {
  size_t bytes = sizeof(Ledger) + HeapBytesOf(segments_);
  for (const Segment& segment : segments_) bytes += HeapBytesOf(segment.cells);
  return bytes;
}

}  // namespace sloprobe::slo
