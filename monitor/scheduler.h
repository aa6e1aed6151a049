#ifndef SLOPROBE_MONITOR_SCHEDULER_H_
#define SLOPROBE_MONITOR_SCHEDULER_H_

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "base/clock.h"
#include "base/guarded.h"
#include "base/loop.h"
#include "monitor/grid.h"
#include "monitor/lag_histogram.h"
#include "monitor/round.h"
#include "monitor/tracked_target.h"

namespace sloprobe::monitor {

// Starts the rounds of one loop's targets on their grids, whatever earlier rounds are doing, and
// records them in order. Call it only on that loop's thread, except for lag().
class Scheduler {
 public:
  Scheduler(Loop& loop, prober::Prober& prober, const Clock& clock);

  // Adds the target, or moves it to the grid of its new interval.
  void Schedule(const std::shared_ptr<TrackedTarget>& tracked);
  void Remove(const TrackedTarget& tracked);
  void SetSurroundings(Surroundings surroundings) { surroundings_ = std::move(surroundings); }
  // Cancels everything for good, after which any thread may destroy this.
  void Stop();

  LagHistogram lag() const { return lag_.Copy(); }

 private:
  struct Entry;
  using Queue = std::multimap<WallTime, Entry*>;

  struct Round {
    WallTime slot;
    Millis interval{};
    std::unique_ptr<prober::Pending> pending;
    std::optional<RoundResult> result;
  };

  struct Entry {
    std::shared_ptr<TrackedTarget> tracked;
    Grid grid;
    Queue::iterator turn;
    bool hung = false;
    std::list<Round> rounds;  // Oldest first. Two overlap when a late one runs to its deadline.
  };

  WallTime FirstTurn(const Entry& entry, WallTime now);
  void MoveTurn(Entry& entry, WallTime when);
  void OnTimer();
  void FollowClockStep(WallTime now, SteadyTime steady);
  void TakeTurn(Entry& entry, WallTime now);
  void StartRoundOf(Entry& entry, std::shared_ptr<const config::Target> target, WallTime slot);
  static void RecordFinished(Entry& entry);
  void ArmTimer();

  Loop& loop_;
  prober::Prober& prober_;
  const Clock& clock_;
  Surroundings surroundings_;
  std::unordered_map<const TrackedTarget*, Entry> entries_;
  Queue queue_;
  std::unique_ptr<Timer> timer_;
  Duration wall_minus_steady_{};  // When the timer was last set.
  WallTime last_early_turn_;
  bool stopped_ = false;
  Guarded<LagHistogram> lag_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_SCHEDULER_H_
