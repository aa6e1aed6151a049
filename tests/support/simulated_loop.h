#ifndef SLOPROBE_TESTS_SUPPORT_SIMULATED_LOOP_H_
#define SLOPROBE_TESTS_SUPPORT_SIMULATED_LOOP_H_

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "base/loop.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe {

// A loop that runs on the caller's thread and moves a simulated clock from timer to timer.
class SimulatedLoop final : public Loop {
 public:
  explicit SimulatedLoop(SimulatedClock& clock) : clock_(clock) {}
  ~SimulatedLoop() override { RunPosted(); }

  void Post(std::function<void()> task) override { posted_.push_back(std::move(task)); }

  std::unique_ptr<Timer> MakeTimer(std::function<void()> callback) override {
    return std::make_unique<SimulatedTimer>(timers_, std::move(callback));
  }

  // To simulate a stall, advance the clock itself instead.
  void RunFor(Duration span) {
    const SteadyTime end = clock_.Steady() + span;
    for (RunPosted(); !timers_.empty() && timers_.begin()->first <= end; RunPosted()) {
      clock_.Advance(std::max(timers_.begin()->first - clock_.Steady(), Duration::zero()));
      timers_.begin()->second->Fire();
    }
    clock_.Advance(std::max(end - clock_.Steady(), Duration::zero()));
  }

 private:
  class SimulatedTimer;
  using Timers = std::multimap<SteadyTime, SimulatedTimer*>;

  class SimulatedTimer final : public Timer {
   public:
    SimulatedTimer(Timers& timers, std::function<void()> callback)
        : timers_(timers), callback_(std::move(callback)) {}
    ~SimulatedTimer() override { Cancel(); }

    void FireAt(SteadyTime when) override {
      Cancel();
      position_ = timers_.emplace(when, this);
    }
    void Cancel() override {
      if (position_) timers_.erase(*std::exchange(position_, std::nullopt));
    }
    void Fire() {
      Cancel();
      const std::function<void()> outlives_this_timer = callback_;
      outlives_this_timer();
    }

   private:
    Timers& timers_;
    std::function<void()> callback_;
    std::optional<Timers::iterator> position_;
  };

  void RunPosted() {
    for (; !posted_.empty(); posted_.pop_front()) posted_.front()();
  }

  SimulatedClock& clock_;
  Timers timers_;
  std::deque<std::function<void()>> posted_;
};

}  // namespace sloprobe

#endif  // SLOPROBE_TESTS_SUPPORT_SIMULATED_LOOP_H_
