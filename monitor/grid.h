#ifndef SLOPROBE_MONITOR_GRID_H_
#define SLOPROBE_MONITOR_GRID_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/hash.h"
#include "base/time.h"

namespace sloprobe::monitor {

// The times at which one target is probed. They follow from its name and interval alone, so they
// are the same after a restart and on every replica.
class Grid {
 public:
  // Offsets are multiples of this, so that a busy loop wakes once for several probes.
  static constexpr Millis kStep{10};

  Grid(std::string_view name, Millis interval)
      : interval_(interval),
        offset_(kStep *
                static_cast<int64_t>(StableHash(name) % std::max<uint64_t>(interval / kStep, 1))) {}

  Millis interval() const { return interval_; }

  WallTime AtOrBefore(WallTime time) const {
    const Millis phase = (time.time_since_epoch() - offset_) % interval_;
    return time - (phase < Millis::zero() ? phase + interval_ : phase);
  }
  WallTime After(WallTime time) const { return AtOrBefore(time) + interval_; }

 private:
  Millis interval_;
  Millis offset_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_GRID_H_
