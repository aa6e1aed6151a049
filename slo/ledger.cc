#include "slo/ledger.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace sloprobe::slo {
namespace {

// Bounds the bits that one lookup counts.
constexpr int64_t kMostSpelledSlots = 2048;
// A longer stretch takes more room as bits than a new segment does.
constexpr int64_t kLongestSpelledStretch = 320;

uint64_t LowBits(int64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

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

int64_t Ledger::Segment::SlotsBefore(WallTime time) const {
  return PlacesBefore(start, interval, slots, time);
}

Weights Ledger::Segment::WeighFirst(int64_t count) const {
  int64_t good = 0;
  int64_t bad = 0;
  for (const Word& word : words) {
    if (count <= 0) break;
    good += std::popcount(word.good & LowBits(count));
    bad += std::popcount(word.bad & LowBits(count));
    count -= 64;
  }
  if (count > 0) (tail_good ? good : bad) += count;
  return {good * interval, bad * interval, bad};
}

void Ledger::Segment::AddRuns(TimeRange range, std::vector<ProbeRun>& runs) const {
  const int64_t end = SlotsBefore(range.to);
  int64_t slot = SlotsBefore(range.from);
  while (slot < std::min(end, spelled())) {
    const Word& word = words[slot / 64];
    const uint64_t good = word.good >> slot % 64;
    const uint64_t bad = word.bad >> slot % 64;
    const int64_t count = std::min<int64_t>(std::countr_one(good & 1 ? good : bad), end - slot);
    if (count > 0) AddRun({start + slot * interval, interval, count, (good & 1) != 0}, runs);
    slot += std::max<int64_t>(count, 1);
  }
  if (slot < end) AddRun({start + slot * interval, interval, end - slot, tail_good}, runs);
}

int64_t Ledger::Segment::Absorb(const ProbeRun& run) {
  if (run.interval != interval || (run.start - start) % interval != Millis(0)) return 0;
  const int64_t slot = (run.start - start) / interval;
  const int64_t tail_start = spelled();
  if (slot >= tail_start) {
    if (slot == slots && (slot == tail_start || run.good == tail_good)) {
      tail_good = run.good;
      slots += run.count;
      return run.count;
    }
    if (slot >= kMostSpelledSlots || slot - tail_start > kLongestSpelledStretch) return 0;
    words.reserve(slot / 64 + 1);  // Or resize would double it.
    words.resize(slot / 64 + 1);
    Spell(tail_start, slots, tail_good);
  }
  slots = std::min(slot + run.count, spelled());
  Spell(slot, slots, run.good);
  return slots - slot;
}

void Ledger::Segment::Spell(int64_t from, int64_t to, bool good) {
  for (; from < to; from += 64 - from % 64) {
    Word& word = words[from / 64];
    (good ? word.good : word.bad) |= LowBits(to - from) << from % 64;
  }
}

void Ledger::Segment::DropFirst(int64_t count) {
  before = before + WeighFirst(count);
  if (count >= spelled()) {
    words.clear();
  } else {
    words.erase(words.begin(), words.begin() + count / 64);
    words.front().good &= ~LowBits(count % 64);
    words.front().bad &= ~LowBits(count % 64);
    count -= count % 64;
  }
  start += count * interval;
  slots -= count;
}

bool Ledger::Append(ProbeRun run) {
  if (run.count <= 0 || run.interval <= Millis(0) || (!empty() && run.start <= *last())) {
    return false;
  }
  while (run.count > 0) {
    ProbeRun taken = run;
    taken.count = empty() ? 0 : segments_.back().Absorb(run);
    if (taken.count == 0) {
      // Doubling would waste as much as a noisy ledger needs.
      if (segments_.size() == segments_.capacity()) segments_.reserve(segments_.size() * 5 / 4 + 1);
      segments_.push_back({run.start, run.interval, run.count, sum_, {}, run.good});
      taken.count = run.count;
    }
    sum_ = sum_ + WeightOf(taken);
    run.start = taken.end();
    run.count -= taken.count;
  }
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
  if (!empty()) sum_ = segments_[kept].before;
  segments_.resize(kept);
  for (const ProbeRun& run : merged) Append(run);
  return sum_ - old_sum;
}

void Ledger::Prune(WallTime time) {
  if (empty()) return;
  size_t gone = Find(time);
  Segment& edge = segments_[gone];
  if (const int64_t count = edge.SlotsBefore(time); count < edge.slots) {
    edge.DropFirst(count);
  } else {
    ++gone;
  }
  segments_.erase(segments_.begin(), segments_.begin() + static_cast<ptrdiff_t>(gone));
}

size_t Ledger::Find(WallTime time) const {
  const auto after = std::ranges::lower_bound(segments_, time, {}, &Segment::start);
  return std::max<ptrdiff_t>(after - segments_.begin(), 1) - 1;
}

Weights Ledger::SumBefore(WallTime time) const {
  if (empty() || time > *last()) return sum_;
  const Segment& segment = segments_[Find(time)];
  return segment.before + segment.WeighFirst(segment.SlotsBefore(time));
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
  const Segment& segment = segments_.front();
  int64_t slot = 0;
  for (const Word& word : segment.words) {
    slot += std::countr_zero(word.good | word.bad);
    if ((word.good | word.bad) != 0) break;
  }
  return segment.start + slot * segment.interval;
}

std::optional<WallTime> Ledger::last() const {
  if (empty()) return std::nullopt;
  const Segment& segment = segments_.back();
  return segment.start + (segment.slots - 1) * segment.interval;
}

size_t Ledger::MemoryBytes() const {
  size_t bytes = sizeof(Ledger) + segments_.capacity() * sizeof(Segment);
  for (const Segment& segment : segments_) bytes += segment.words.capacity() * sizeof(Word);
  return bytes;
}

}  // namespace sloprobe::slo
