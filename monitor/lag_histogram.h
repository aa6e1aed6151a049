#ifndef SLOPROBE_MONITOR_LAG_HISTOGRAM_H_
#define SLOPROBE_MONITOR_LAG_HISTOGRAM_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/time.h"

namespace sloprobe::monitor {

// How late probes started.
struct LagHistogram {
  static constexpr std::array<Millis, 7> kBounds = {
      Millis(2), Millis(5), Millis(10), Millis(50), Millis(250), Millis(1000), Millis(5000)};

  void Observe(Millis lag) {
    ++counts[std::ranges::lower_bound(kBounds, lag) - kBounds.begin()];
    sum += lag;
  }

  void Add(const LagHistogram& other) {
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
    sum += other.sum;
  }

  std::array<uint64_t, kBounds.size() + 1> counts{};  // Not cumulative.
  Millis sum{};
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_LAG_HISTOGRAM_H_
