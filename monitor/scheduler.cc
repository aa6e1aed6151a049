#include "monitor/scheduler.h"

#include <algorithm>
#include <utility>

#include "base/log.h"

namespace sloprobe::monitor {
namespace {

// After this many the loop gets to serve its sockets, so that a backlog slows no probe in flight.
constexpr int kTurnsAtOnce = 64;
// The timer runs on the steady clock, so it must wake now and then to notice a step.
constexpr Millis kLongestSleep = std::chrono::seconds(1);
constexpr Millis kSmallestClockStep{250};
// How soon a discovered Service is probed, unless hundreds appear at once.
constexpr Millis kEarlyTurnWithin = std::chrono::seconds(3);

}  // namespace

Scheduler::Scheduler(Loop& loop, prober::Prober& prober, const Clock& clock)
    : loop_(loop), prober_(prober), clock_(clock) {}

void Scheduler::Schedule(const std::shared_ptr<TrackedTarget>& tracked) {
  if (stopped_) return;
  const WallTime now = clock_.Now();
  FollowClockStep(now, clock_.Steady());
  const Grid grid(tracked->name(), tracked->target()->interval);
  const auto [position, added] = entries_.try_emplace(tracked.get(), Entry{tracked, grid});
  Entry& entry = position->second;
  if (added) {
    entry.turn = queue_.emplace(FirstTurn(entry, now), &entry);
  } else if (grid.interval() != entry.grid.interval()) {
    entry.grid = grid;
    MoveTurn(entry, grid.After(now));
  }
  if (entry.turn == queue_.begin()) ArmTimer();
}

void Scheduler::Remove(const TrackedTarget& tracked) {
  const auto position = entries_.find(&tracked);
  if (position == entries_.end()) return;
  Entry& entry = position->second;
  std::erase_if(entry.rounds, [](const Round& round) { return !round.result; });
  RecordFinished(entry);
  queue_.erase(entry.turn);
  entries_.erase(position);
}

void Scheduler::Stop() {
  stopped_ = true;
  while (!entries_.empty()) Remove(*entries_.begin()->first);
  timer_.reset();
}

// Someone who has just annotated a Service is watching, so it gets a turn in the slot that is
// under way, if the next is far off.
WallTime Scheduler::FirstTurn(const Entry& entry, WallTime now) {
  const WallTime on_grid = entry.grid.After(now);
  const WallTime early = std::max(now, last_early_turn_ + Grid::kStep);
  if (entry.tracked->target()->source != config::TargetSource::kKubernetes ||
      on_grid <= now + kEarlyTurnWithin || early > now + kEarlyTurnWithin) {
    return on_grid;
  }
  return last_early_turn_ = early;
}

void Scheduler::MoveTurn(Entry& entry, WallTime when) {
  auto node = queue_.extract(entry.turn);
  node.key() = when;
  entry.turn = queue_.insert(std::move(node));
}

void Scheduler::OnTimer() {
  const WallTime now = clock_.Now();
  FollowClockStep(now, clock_.Steady());
  for (int turns = 0; turns < kTurnsAtOnce && !queue_.empty() && queue_.begin()->first <= now;
       ++turns) {
    TakeTurn(*queue_.begin()->second, clock_.Now());
  }
  ArmTimer();
}

// Slots that a step skips were never due, and those that it repeats are probed again. The history
// refuses to count one twice.
void Scheduler::FollowClockStep(WallTime now, SteadyTime steady) {
  const Duration difference = now.time_since_epoch() - steady.time_since_epoch();
  const Duration step = difference - std::exchange(wall_minus_steady_, difference);
  if (queue_.empty() || std::chrono::abs(step) < kSmallestClockStep) return;
  Log(LogLevel::kWarn, "the wall clock stepped",
      {{"by", FormatDuration(std::chrono::round<Millis>(step))}});
  for (auto& [key, entry] : entries_) MoveTurn(entry, entry.grid.After(now));
  last_early_turn_ = {};
  ArmTimer();
}

void Scheduler::TakeTurn(Entry& entry, WallTime now) {
  const WallTime due = entry.turn->first;
  now = std::max(now, due);
  const WallTime slot = entry.grid.AtOrBefore(now);
  MoveTurn(entry, entry.grid.After(now));
  lag_.Lock()->Observe(now - due);

  // After a long stall, starting every late probe at once would be a load of our own making.
  std::shared_ptr<const config::Target> target = entry.tracked->target();
  const bool in_time = now - std::max(slot, due) <= target->timeout / 2;
  const int64_t passed = (slot - entry.grid.AtOrBefore(due)) / entry.grid.interval();
  if (const int64_t missed = passed + (in_time ? 0 : 1)) entry.tracked->RecordMissed(missed);
  if (in_time) StartRoundOf(entry, std::move(target), slot);
}

void Scheduler::StartRoundOf(Entry& entry, std::shared_ptr<const config::Target> target,
                             WallTime slot) {
  Round& round = entry.rounds.emplace_back(Round{slot, entry.grid.interval()});
  const prober::Lane lane = entry.hung ? prober::Lane::kSuspect : prober::Lane::kScheduled;
  round.pending = StartRound(std::move(target), lane, prober_, surroundings_, clock_,
                             [&entry, &round](RoundResult result) {
                               round.result = std::move(result);
                               if (round.pending) RecordFinished(entry);
                             });
  // A round with nothing to probe has finished already.
  RecordFinished(entry);
}

void Scheduler::RecordFinished(Entry& entry) {
  while (!entry.rounds.empty() && entry.rounds.front().result) {
    Round& round = entry.rounds.front();
    if (round.result->probe.judged()) entry.hung = round.result->hung;
    entry.tracked->Record(round.slot, round.interval, std::move(*round.result));
    entry.rounds.pop_front();
  }
}

void Scheduler::ArmTimer() {
  if (queue_.empty()) return;
  if (!timer_) timer_ = loop_.MakeTimer([this] { OnTimer(); });
  const Millis wait = std::clamp(queue_.begin()->first - clock_.Now(), Millis(0), kLongestSleep);
  timer_->FireAt(clock_.Steady() + wait);
}

}  // namespace sloprobe::monitor
