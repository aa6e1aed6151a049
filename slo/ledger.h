#ifndef SLOPROBE_SLO_LEDGER_H_
#define SLOPROBE_SLO_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// `count` probes with one verdict, stamped start, start + interval, and so on.
struct ProbeRun {
  bool operator==(const ProbeRun&) const = default;

  WallTime last() const { return end() - interval; }
  WallTime end() const { return start + count * interval; }
  // Those of its probes that are stamped in `range`, which may be none.
  ProbeRun Within(TimeRange range) const;

  WallTime start;
  Millis interval{};
  int64_t count = 1;
  bool good = false;
};

// What some probes weigh.
struct Weights {
  bool operator==(const Weights&) const = default;

  Millis total() const { return good + bad; }
  Weights operator+(const Weights& other) const {
    return {good + other.good, bad + other.bad, bad_probes + other.bad_probes};
  }
  Weights operator-(const Weights& other) const {
    return {good - other.good, bad - other.bad, bad_probes - other.bad_probes};
  }

  Millis good{};
  Millis bad{};
  int64_t bad_probes = 0;
};

// The verdict of every probe of one SLO. A quiet stretch of any length takes a few dozen bytes, and
// a noisy one two bits a probe.
class Ledger {
 public:
  // False, with nothing changed, unless `run` has probes and starts after the last one here.
  bool Append(ProbeRun run);

  // Adds those probes of `runs` whose whole interval is unknown time, and gives their weight.
  // `runs` are in time order.
  Weights Fill(std::span<const ProbeRun> runs);

  // Forgets the probes stamped before `time`.
  void Prune(WallTime time);

  // Of the probes stamped in `range`. Two binary searches, however long the range.
  Weights Weigh(TimeRange range) const;

  // The probes stamped in `range`, in time order, in as few runs as can hold them.
  std::vector<ProbeRun> Runs(TimeRange range = kAllTime) const;

  bool empty() const { return segments_.empty(); }
  // The stamps of the oldest and the newest probe.
  std::optional<WallTime> first() const;
  std::optional<WallTime> last() const;

  size_t MemoryBytes() const;

 private:
  // 64 places on a grid. One that is in neither mask is unknown.
  struct Word {
    uint64_t good = 0;
    uint64_t bad = 0;
  };

  // `slots` places on one grid, of which the last holds a probe. `words` spell out the first of
  // them, and the rest are a run of `tail_good`.
  struct Segment {
    int64_t spelled() const { return 64 * static_cast<int64_t>(words.size()); }
    int64_t SlotsBefore(WallTime time) const;
    Weights WeighFirst(int64_t count) const;
    void AddRuns(TimeRange range, std::vector<ProbeRun>& runs) const;
    // Takes some of the first probes of `run` if that is cheaper than a new segment. Says how many.
    int64_t Absorb(const ProbeRun& run);
    void Spell(int64_t from, int64_t to, bool good);
    void DropFirst(int64_t count);

    WallTime start;
    Millis interval{};
    int64_t slots = 0;
    Weights before;  // A running sum over the earlier segments.
    std::vector<Word> words;
    bool tail_good = false;
  };

  // The index of the last segment that starts before `time`, or else 0.
  size_t Find(WallTime time) const;
  Weights SumBefore(WallTime time) const;

  std::vector<Segment> segments_;
  Weights sum_;  // The running sum after the last segment.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_LEDGER_H_
