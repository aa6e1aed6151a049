#ifndef SLOPROBE_BASE_LOOP_H_
#define SLOPROBE_BASE_LOOP_H_

#include <functional>
#include <memory>

#include "base/time.h"

namespace sloprobe {

// A wake-up call. Use it only on its loop's thread. Destroying it cancels it.
class Timer {
 public:
  virtual ~Timer() = default;

  // Replaces any earlier setting. The callback never runs inside this call.
  virtual void FireAt(SteadyTime when) = 0;
  virtual void Cancel() = 0;
};

// One thread that runs callbacks in turn. None of them may block.
class Loop {
 public:
  virtual ~Loop() = default;

  // Safe on any thread. Tasks run in the order in which they were posted.
  virtual void Post(std::function<void()> task) = 0;
  // The callback may destroy its own timer.
  virtual std::unique_ptr<Timer> MakeTimer(std::function<void()> callback) = 0;
};

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_LOOP_H_
