#include "monitor/scheduler.h"

#include <algorithm>
#include <utility>

#include "base/log.h"

namespace sloprobe::monitor {
namespace {

// After this many the loop gets to serve its sockets, so that a backlog slows no probe in flight.
constexpr int kTurnsAtOnce = 1024;
constexpr int kStartsAtOnce = 64;
constexpr Millis kWaitForRoom{2};
// A target that has begun to hang is a probe or two from being down, and goes this far up the line.
constexpr int64_t kHeadStartInSlots = 100;
// The timer runs on the steady clock, so it must wake now and then to notice a step.
constexpr Millis kLongestSleep = std::chrono::seconds(1);
constexpr Millis kSmallestClockStep{250};

// What has cost the probe its verdict, for either SLO.
std::optional<prober::Shortage> ShortageBehind(const prober::ProbeResult& probe,
                                               const TrackedTarget& tracked) {
  if (!probe.success() || probe.own_time == Duration::zero()) return probe.shortage;
  const std::optional<slo::LatencyObjective> latency = tracked.target()->policy->latency;
  if (!latency || ObservationOf(probe, {}, {}).InTime(latency->threshold).has_value())
    return std::nullopt;
  return prober::Shortage::kCpu;
}

}  // namespace

Scheduler::Scheduler(Loop& loop, prober::Prober& prober, const Clock& clock,
                     std::shared_ptr<Shortages> shortages)
    : loop_(loop), prober_(prober), clock_(clock), shortages_(std::move(shortages)) {}

void Scheduler::Schedule(const std::shared_ptr<TrackedTarget>& tracked) {
  if (stopped_) return;
  const WallTime now = clock_.Now();
  FollowClockStep(now, clock_.Steady());
  const Grid grid(tracked->name(), tracked->target()->interval);
  const auto [position, added] = entries_.try_emplace(tracked.get(), Entry{tracked, grid});
  Entry& entry = position->second;
  if (added) {
    const bool discovered = tracked->target()->source == config::TargetSource::kKubernetes;
    entry.turn = queue_.emplace(now, &entry);
    BookTurn(entry, discovered ? TurnState{.free_early_turn = free_early_turn_} : TurnState(), now);
  } else if (grid.interval() != entry.grid.interval()) {
    entry.grid = grid;
    StartOver(entry, now);
  }
  if (entry.turn == queue_.begin()) ArmTimer();
}

void Scheduler::Remove(const TrackedTarget& tracked) {
  const auto position = entries_.find(&tracked);
  if (position == entries_.end()) return;
  Entry& entry = position->second;
  std::erase_if(entry.rounds, [](const Round& round) { return !round.result; });
  RecordFinished(entry);
  LeaveLine(entry);
  queue_.erase(entry.turn);
  entries_.erase(position);
}

void Scheduler::Stop() {
  stopped_ = true;
  while (!entries_.empty()) Remove(*entries_.begin()->first);
  timer_.reset();
}

Due Scheduler::BookTurn(Entry& entry, const TurnState& state, WallTime now) {
  const Due due = WhenDue(entry.grid, state, now);
  if (due.early) free_early_turn_ = due.next + Grid::kStep;
  auto node = queue_.extract(entry.turn);
  node.key() = due.next;
  entry.turn = queue_.insert(std::move(node));
  return due;
}

void Scheduler::StartOver(Entry& entry, WallTime now) {
  LeaveLine(entry);
  BookTurn(entry, {}, now);
}

void Scheduler::OnTimer() {
  const WallTime now = clock_.Now();
  FollowClockStep(now, clock_.Steady());
  const auto turn_is_due = [&] { return !queue_.empty() && queue_.begin()->first <= now; };
  for (int turns = 0; turns < kTurnsAtOnce && turn_is_due(); ++turns) {
    TakeTurn(*queue_.begin()->second, now);
  }
  // Only once all who are due are in line is it known who goes first.
  held_up_ = false;
  for (int starts = 0; starts < kStartsAtOnce && !held_up_ && !turn_is_due(); ++starts) {
    Entry* next = NextToStart();
    held_up_ = next == nullptr;
    if (next != nullptr) StartRoundOf(*next);
  }
  ArmTimer();
}

void Scheduler::FollowClockStep(WallTime now, SteadyTime steady) {
  const Duration difference = now.time_since_epoch() - steady.time_since_epoch();
  const Duration step = difference - std::exchange(wall_minus_steady_, difference);
  if (queue_.empty() || std::chrono::abs(step) < kSmallestClockStep) return;
  Log(LogLevel::kWarn, "the wall clock stepped",
      {{"by", FormatDuration(std::chrono::round<Millis>(step))}});
  for (auto& [key, entry] : entries_) StartOver(entry, now);
  free_early_turn_ = {};
  ArmTimer();
}

void Scheduler::TakeTurn(Entry& entry, WallTime now) {
  const WallTime booked = entry.turn->first;
  const Due due = BookTurn(entry, {.booked = booked}, now);
  if (due.slots_missed > 0) shortages_->NoteLost(prober::Shortage::kCpu, due.slots_missed);
  // A target that is still in line has lost the slot that it waited for, too.
  if (entry.place) shortages_->NoteLost(LineOf(entry.place->lane).held_by);
  if (const int64_t missed = due.slots_missed + (entry.place ? 1 : 0)) {
    entry.tracked->RecordMissed(missed);
    entry.missed += missed;
    lag_.Lock()->Observe(now - (entry.place ? entry.place->due : booked));
  }
  if (due.since) StandInLine(entry, *due.since);
}

void Scheduler::StandInLine(Entry& entry, WallTime due) {
  const uint64_t arrival = entry.place ? entry.place->rank.second : ++arrivals_;
  LeaveLine(entry);
  const bool undecided =
      entry.hangs > 0 && entry.hangs < entry.tracked->target()->policy->failure_threshold;
  entry.place = {.lane = entry.hangs > 0 ? prober::Lane::kSuspect : prober::Lane::kScheduled,
                 .rank = {-entry.missed - (undecided ? kHeadStartInSlots : 0), arrival},
                 .due = due};
  LineOf(entry.place->lane).waiting.emplace(entry.place->rank, &entry);
}

void Scheduler::LeaveLine(Entry& entry) {
  if (entry.place) LineOf(entry.place->lane).waiting.erase(entry.place->rank);
  entry.place.reset();
}

Scheduler::Entry* Scheduler::NextToStart() {
  Entry* next = nullptr;
  for (const prober::Lane lane : {prober::Lane::kScheduled, prober::Lane::kSuspect}) {
    Line& line = LineOf(lane);
    if (line.waiting.empty()) continue;
    const auto& [rank, first] = *line.waiting.begin();
    if (const std::optional<prober::Shortage> lack = prober_.Lacks(lane)) {
      line.held_by = *lack;
    } else if (next == nullptr || rank < next->place->rank) {
      next = first;
    }
  }
  return next;
}

void Scheduler::StartRoundOf(Entry& entry) {
  const Place place = *entry.place;
  LeaveLine(entry);
  entry.missed = 0;
  lag_.Lock()->Observe(std::max(clock_.Now() - place.due, Millis(0)));
  Round& round =
      entry.rounds.emplace_back(Round{entry.grid.AtOrBefore(place.due), entry.grid.interval()});
  round.pending = StartRound(entry.tracked->NextRound(place.lane), prober_, dependencies_, clock_,
                             [this, &entry, &round](RoundResult result) {
                               round.result = std::move(result);
                               if (round.pending) RecordFinished(entry);
                             });
  // A round with nothing to probe has finished already.
  RecordFinished(entry);
}

void Scheduler::RecordFinished(Entry& entry) {
  while (!entry.rounds.empty() && entry.rounds.front().result) {
    Round& round = entry.rounds.front();
    const prober::ProbeResult& probe = round.result->probe;
    if (probe.judged()) entry.hangs = round.result->hung ? entry.hangs + 1 : 0;
    if (const auto shortage = ShortageBehind(probe, *entry.tracked))
      shortages_->NoteLost(*shortage);
    entry.tracked->Record(round.slot, round.interval, std::move(*round.result));
    entry.rounds.pop_front();
    if (entry.place) StandInLine(entry, entry.place->due);
  }
}

void Scheduler::ArmTimer() {
  if (queue_.empty()) return;
  if (!timer_) timer_ = loop_.MakeTimer([this] { OnTimer(); });
  Millis wait = std::clamp(queue_.begin()->first - clock_.Now(), Millis(0), kLongestSleep);
  if (std::ranges::any_of(lines_, [](const Line& line) { return !line.waiting.empty(); })) {
    wait = std::min(wait, held_up_ ? kWaitForRoom : Millis(0));
  }
  timer_->FireAt(clock_.Steady() + wait);
}

}  // namespace sloprobe::monitor
