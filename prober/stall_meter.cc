#include "prober/stall_meter.h"

#include <algorithm>
#include <ctime>

namespace sloprobe::prober {
namespace {

constexpr int kBeatsPerTimeout = 16;
constexpr Duration kShortestBeat = Millis(5);

Duration ReadClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

StallMeter::StallMeter(Loop& loop, const Clock& clock)
    : clock_(clock), heartbeat_(loop.MakeTimer([this] { Beat(); })) {}

void StallMeter::Enter(Duration timeout) {
  ++probes_;
  const Duration period = std::max(timeout / kBeatsPerTimeout, kShortestBeat);
  if (period >= period_) return;
  period_ = period;
  next_beat_ = std::min(next_beat_, clock_.Steady() + period_);
  heartbeat_->FireAt(next_beat_);
}

void StallMeter::Leave() {
  if (--probes_ > 0) return;
  heartbeat_->Cancel();
  period_ = Duration::max();
  next_beat_ = SteadyTime::max();
  stalls_.clear();
}

Duration StallMeter::LongestSince(SteadyTime start) const {
  // After a stall, a probe's own event may come before the heartbeat does.
  Duration longest = std::max(clock_.Steady() - std::max(next_beat_, start), Duration::zero());
  for (const Stall& stall : stalls_) {
    longest = std::max(longest, stall.to - std::max(stall.from, start));
  }
  return longest;
}

void StallMeter::Beat() {
  const SteadyTime now = clock_.Steady();
  // An earlier stall that is no longer than this one can never again be the longest.
  while (!stalls_.empty() && stalls_.back().to - stalls_.back().from <= now - next_beat_) {
    stalls_.pop_back();
  }
  stalls_.push_back({next_beat_, now});
  next_beat_ = now + period_;
  heartbeat_->FireAt(next_beat_);
}

Duration TimeSuspended() { return ReadClock(CLOCK_BOOTTIME) - ReadClock(CLOCK_MONOTONIC); }

}  // namespace sloprobe::prober
