#ifndef SLOPROBE_PROBER_STALL_METER_H_
#define SLOPROBE_PROBER_STALL_METER_H_

#include <memory>
#include <vector>

#include "base/clock.h"
#include "base/loop.h"

namespace sloprobe::prober {

// Measures how long a loop went without running, by a heartbeat that beats only while some probe is
// in flight. For its loop's thread.
class StallMeter {
 public:
  StallMeter(Loop& loop, const Clock& clock);

  // A probe with this timeout has started, or has ended.
  void Enter(Duration timeout);
  void Leave();

  // The longest single stall since `start`, which is no earlier than the Enter of a probe that has
  // not left. It may fall short by a sixteenth of that probe's timeout.
  Duration LongestSince(SteadyTime start) const;

 private:
  struct Stall {
    SteadyTime from;
    SteadyTime to;
  };

  void Beat();

  const Clock& clock_;
  std::unique_ptr<Timer> heartbeat_;
  size_t probes_ = 0;
  Duration period_ = Duration::max();
  SteadyTime next_beat_ = SteadyTime::max();
  std::vector<Stall> stalls_;  // Each is later and shorter than the one before it.
};

// How long this machine has been suspended since it booted. The steady clock skips that time.
Duration TimeSuspended();

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_STALL_METER_H_
