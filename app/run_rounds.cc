#include "app/run_rounds.h"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "app/capacity.h"
#include "base/clock.h"
#include "monitor/rounds/leader.h"
#include "prober/engine.h"

namespace sloprobe::app {
namespace {

constexpr size_t kRoundsAtOnce = 32;
constexpr Duration kLongestWaitForLeases = std::chrono::seconds(30);

monitor::RoundRequest OneRound(std::shared_ptr<const config::Target> target) {
  return {.target = std::move(target),
          .lane = prober::Lane::kOnDemand,
          .memory = {.has_passed = true},
          .detailed = true};
}

// Starts the rounds on the engine's loop, a few at a time.
std::vector<monitor::RoundResult> RunOnLoop(prober::Engine& engine,
                                            const config::TargetList& targets,
                                            const monitor::RoundDependencies& dependencies) {
  std::vector<std::promise<monitor::RoundResult>> promises(targets.size());
  std::vector<std::unique_ptr<prober::Pending>> pending(targets.size());
  std::vector<monitor::RoundResult> results;
  for (size_t started = 0; results.size() < targets.size();) {
    for (; started < std::min(targets.size(), results.size() + kRoundsAtOnce); ++started) {
      engine.loop(0).Post([&, index = started] {
        pending[index] =
            monitor::StartRound(OneRound(targets[index]), engine.prober(0), dependencies,
                                SystemClock(), [&, index](monitor::RoundResult result) {
                                  promises[index].set_value(std::move(result));
                                });
      });
    }
    results.push_back(promises[results.size()].get_future().get());
  }
  std::promise<void> cleared;
  const std::future<void> done = cleared.get_future();
  engine.loop(0).Post([&] {
    pending.clear();
    std::promise<void>(std::move(cleared)).set_value();
  });
  done.wait();
  return results;
}

void AwaitLeaders(const config::TargetList& targets, const monitor::ClusterView& cluster,
                  std::vector<monitor::RoundResult>& results) {
  const auto is_awaited = [](const monitor::RoundResult& result) {
    return result.leader && result.leader->state == monitor::Leadership::State::kAwaited;
  };
  const SteadyTime deadline = SystemClock().Steady() + kLongestWaitForLeases;
  while (std::ranges::any_of(results, is_awaited) && SystemClock().Steady() < deadline) {
    std::this_thread::sleep_for(Millis(100));
    for (size_t i = 0; i < results.size(); ++i) {
      if (!is_awaited(results[i])) continue;
      monitor::JudgeLeader(OneRound(targets[i]), cluster, SystemClock().Now(), results[i]);
    }
  }
  for (monitor::RoundResult& result : results) {
    if (!is_awaited(result) || !result.probe.success()) continue;
    result.probe.outcome = prober::Outcome::kUnknown;
    result.probe.error = "it answers, but its Lease has not been renewed for half a minute";
  }
}

}  // namespace

absl::StatusOr<std::vector<monitor::RoundResult>> RunRounds(
    const config::Config& config, const config::TargetList& targets,
    const std::shared_ptr<const monitor::ClusterView>& cluster) {
  const Capacity capacity = PlanCapacity(ClaimAllowance(), {});
  const auto engine =
      prober::Engine::Start({.max_in_flight = capacity.max_in_flight, .dns = config.dns});
  if (!engine.ok()) return engine.status();
  return RunRounds(**engine, config, targets, cluster);
}

std::vector<monitor::RoundResult> RunRounds(
    prober::Engine& engine, const config::Config& config, const config::TargetList& targets,
    const std::shared_ptr<const monitor::ClusterView>& cluster) {
  std::vector<monitor::RoundResult> results =
      RunOnLoop(engine, targets, {cluster, config.on_demand.rules});
  if (cluster) AwaitLeaders(targets, *cluster, results);
  return results;
}

}  // namespace sloprobe::app
