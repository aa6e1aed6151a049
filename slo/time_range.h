#ifndef SLOPROBE_SLO_TIME_RANGE_H_
#define SLOPROBE_SLO_TIME_RANGE_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"

namespace sloprobe::slo {

// [from, to).
struct TimeRange {
  bool operator==(const TimeRange&) const = default;

  bool empty() const { return to <= from; }
  Millis length() const { return empty() ? Millis(0) : to - from; }
  bool Contains(WallTime time) const { return from <= time && time < to; }
  TimeRange Within(TimeRange other) const {
    return {std::max(from, other.from), std::min(to, other.to)};
  }

  bool Covers(TimeRange other) const { return other.empty() || Within(other) == other; }
  // The shortest range that covers both.
  TimeRange Joined(TimeRange other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(from, other.from), std::max(to, other.to)};
  }
  // Widened to whole steps since 1970.
  TimeRange RoundedOut(Millis step) const;

  WallTime from;
  WallTime to;
};

// Holds every stamp, yet is far from overflow.
inline constexpr TimeRange kAllTime = {WallTime(Millis(-(int64_t{1} << 50))),
                                       WallTime(Millis(int64_t{1} << 50))};

// The rolling window (now - length, now].
constexpr TimeRange Trailing(Millis length, WallTime now) {
  return {now - length + Millis(1), now + Millis(1)};
}

constexpr TimeRange Instant(WallTime time) { return {time, time + Millis(1)}; }

// The first stamp at or after `time` on a grid of whole intervals since 1970. Composites and
// minutes are on such grids, so that every process and every report has the same.
constexpr WallTime NextStamp(WallTime time, Millis interval) {
  return time + (interval - time.time_since_epoch() % interval) % interval;
}

// Absent only if both are.
constexpr std::optional<WallTime> Earlier(std::optional<WallTime> a, std::optional<WallTime> b) {
  return a && (!b || *a < *b) ? a : b;
}

// The same time as `ranges`, in ranges that are in order, not empty and apart.
std::vector<TimeRange> Unite(std::vector<TimeRange> ranges);
// The same for the time of both.
std::vector<TimeRange> Unite(std::span<const TimeRange> a, std::span<const TimeRange> b);

// Those of `united` that share time with `range`.
std::span<const TimeRange> Overlapping(std::span<const TimeRange> united, TimeRange range);

// Gives each part of `range` to `take` in order, and says whether it is inside `united`.
template <typename Take>
void SplitBy(std::span<const TimeRange> united, TimeRange range, Take take) {
  for (const TimeRange& cut : Overlapping(united, range)) {
    if (range.from < cut.from) take(TimeRange{range.from, cut.from}, false);
    take(cut.Within(range), true);
    range.from = cut.to;
  }
  if (!range.empty()) take(range, false);
}

// What is left of `range` outside `united`.
std::vector<TimeRange> Subtract(TimeRange range, std::span<const TimeRange> united);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_TIME_RANGE_H_
