#ifndef SLOPROBE_BASE_CLOCK_H_
#define SLOPROBE_BASE_CLOCK_H_

#include "base/time.h"

namespace sloprobe {

// The source of time, so that tests can simulate it. Safe on any thread.
class Clock {
 public:
  virtual ~Clock() = default;

  // May step in either direction.
  virtual WallTime Now() const = 0;
  // Never steps back.
  virtual SteadyTime Steady() const = 0;
};

const Clock& SystemClock();

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_CLOCK_H_
