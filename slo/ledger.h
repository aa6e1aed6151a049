#ifndef SLOPROBE_SLO_LEDGER_H_
#define SLOPROBE_SLO_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "slo/cell.h"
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

// The verdict of every probe of one SLO. A quiet stretch takes four bytes, a lone failure or a gap
// eight, and a noisy stretch under three bits a probe.
class Ledger {
 public:
  // False, with nothing changed, unless `run` has probes and starts after the last one here.
  bool Append(const ProbeRun& run);

  // Adds those probes of `runs` whose whole interval is unknown time, and gives their weight.
  // `runs` are in time order.
  Weights Fill(std::span<const ProbeRun> runs);

  // Forgets the probes stamped before `time`.
  void Prune(WallTime time);

  // Of the probes stamped in `range`. Two binary searches and short scans, whatever the range.
  Weights Weigh(TimeRange range) const;

  // The probes stamped in `range`, in time order, in as few runs as can hold them.
  std::vector<ProbeRun> Runs(TimeRange range = kAllTime) const;

  bool empty() const { return segments_.empty(); }
  // The stamps of the oldest and the newest probe.
  std::optional<WallTime> first() const;
  std::optional<WallTime> last() const;

  size_t MemoryBytes() const;

 private:
  // `slots` places on one grid, of which the first and the last hold a probe.
  struct Segment {
    // Whether `run`, which starts later, can be added.
    bool Takes(const ProbeRun& run) const;
    void Add(const ProbeRun& run);
    void AddPlaces(Verdict verdict, int64_t count);
    // Of the probes stamped at `time` or later.
    Weights WeighFrom(WallTime time) const;
    void AddRuns(TimeRange range, std::vector<ProbeRun>& runs) const;

    WallTime start;
    Millis interval{};
    int64_t slots = 0;
    Weights sum;  // A running one, over this segment and the earlier ones.
    std::vector<Cell> cells;
  };

  // The index of the last segment that starts before `time`, or else 0.
  size_t Find(WallTime time) const;
  Weights SumBefore(WallTime time) const;

  std::vector<Segment> segments_;
  Weights sum_;  // The running sum after the last segment.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_LEDGER_H_
