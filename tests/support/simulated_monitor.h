#ifndef SLOPROBE_TESTS_SUPPORT_SIMULATED_MONITOR_H_
#define SLOPROBE_TESTS_SUPPORT_SIMULATED_MONITOR_H_

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/load.h"
#include "config/make_target.h"
#include "monitor/monitor.h"
#include "tests/support/simulated_loop.h"

namespace sloprobe {

// All that a test may ask of a tracked target.
struct TargetSnapshot {
  static TargetSnapshot Of(const monitor::TrackedTarget& tracked, WallTime now) {
    return {tracked.target(), tracked.Stats(), tracked.listed().history->Lock()->Read(now)};
  }

  std::shared_ptr<const config::Target> target;
  monitor::ProbeStats stats;
  slo::SloStatus status;
};

inline prober::ProbeResult Passes(Duration duration = Millis(5)) {
  return {.outcome = prober::Outcome::kSuccess, .duration = duration};
}

inline prober::ProbeResult Fails(FailureReason reason, Duration duration = Millis(5)) {
  return {.outcome = prober::Outcome::kFailure,
          .reason = reason,
          .error = "it broke",
          .duration = duration};
}

// Answers each probe as `answer` says, after the result's own duration.
class ScriptedProber final : public prober::Prober {
 public:
  struct Started {
    WallTime time;
    prober::ProbeRequest request;
  };

  ScriptedProber(Loop& loop, const Clock& clock) : loop_(loop), clock_(clock) {}

  std::optional<prober::Shortage> Lacks(prober::Lane lane) override { return lacks(lane); }

  std::unique_ptr<prober::Pending> Start(prober::ProbeRequest request,
                                         std::function<void(prober::ProbeResult)> done) override {
    const prober::ProbeResult result = answer(request);
    started.push_back({clock_.Now(), std::move(request)});
    return Later(result.duration, [done, result] { done(result); });
  }

  std::unique_ptr<prober::Pending> ListAddresses(
      prober::ProbeRequest /*request*/, std::function<void(prober::AddressList)> done) override {
    return Later(kLookupTime, [done, list = addresses] { done(list); });
  }

  std::vector<WallTime> TimesOf(std::string_view target) const {
    std::vector<WallTime> times;
    for (const Started& probe : started) {
      if (probe.request.target.Reveal() == target) times.push_back(probe.time);
    }
    return times;
  }

  static constexpr Millis kLookupTime{20};

  std::function<prober::ProbeResult(const prober::ProbeRequest&)> answer =
      [](const prober::ProbeRequest&) { return Passes(); };
  std::function<std::optional<prober::Shortage>(prober::Lane)> lacks = [](prober::Lane) {
    return std::nullopt;
  };
  prober::AddressList addresses;
  std::vector<Started> started;

 private:
  struct Waiting : prober::Pending {
    std::unique_ptr<Timer> timer;
  };

  std::unique_ptr<prober::Pending> Later(Duration delay, std::function<void()> callback) {
    auto waiting = std::make_unique<Waiting>();
    waiting->timer = loop_.MakeTimer(std::move(callback));
    waiting->timer->FireAt(clock_.Steady() + delay);
    return waiting;
  }

  Loop& loop_;
  const Clock& clock_;
};

// A real monitor, scheduler and SLO engine, with simulated time and scripted targets.
struct SimulatedMonitor : testing::Test {
  void Load(std::string_view yaml) {
    const auto config = config::LoadText(yaml);
    ASSERT_TRUE(config.ok()) << config.status();
    monitor.Configure(*config);
    loop.RunFor({});
  }

  // Makes this the one target that Kubernetes offers.
  void Discover(const std::string& url, const std::string& name = "") {
    constexpr auto kSource = config::TargetSource::kKubernetes;
    const auto found =
        config::MakeTarget(*monitor.config(), {.source = kSource, .url = url, .name = name});
    ASSERT_TRUE(found.ok()) << found.status();
    monitor.SetTargets(kSource, {std::make_shared<const config::Target>(*found)});
  }

  TargetSnapshot Snapshot(std::string_view name) const {
    return TargetSnapshot::Of(*monitor.Find(name), clock.Now());
  }
  slo::Figures AvailabilityOf(std::string_view name) const {
    return Snapshot(name).status.slos.front();
  }

  SimulatedClock clock;
  SimulatedLoop loop{clock};
  ScriptedProber prober{loop, clock};
  slo::SeriesRegistry registry;
  monitor::Monitor monitor{{{&loop, &prober}}, registry, clock};
};

}  // namespace sloprobe

#endif  // SLOPROBE_TESTS_SUPPORT_SIMULATED_MONITOR_H_
