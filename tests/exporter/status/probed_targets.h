#ifndef SLOPROBE_TESTS_EXPORTER_STATUS_PROBED_TARGETS_H_
#define SLOPROBE_TESTS_EXPORTER_STATUS_PROBED_TARGETS_H_

#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "monitor/tracked_target.h"

namespace sloprobe::exporter {

// Targets that are probed once a minute, with pasts that end at kNow.
class ProbedTargets {
 public:
  static constexpr WallTime kNow =
      std::chrono::sys_days(std::chrono::year(2026) / 11 / 10) + std::chrono::hours(12);
  static constexpr Millis kInterval = std::chrono::minutes(1);

  // `past` has a letter a minute: '+' success, '-' failure, 's' a success that takes a
  // second, '?' unknown, ' ' no probe.
  // Add them in the order of their names.
  const slo::ListedHistory& Add(config::Target target, const std::string& past) {
    target.module = std::make_shared<config::Module>(config::Module{.name = "http_2xx"});
    target.interval = kInterval;
    if (!target.policy) target.policy = std::make_shared<slo::Policy>();
    monitor::TrackedTarget tracked(target.name, registry);
    WallTime time = kNow - kInterval * std::ssize(past);
    tracked.Configure(std::make_shared<config::Target>(std::move(target)),
                      {std::make_shared<std::vector<slo::MaintenanceWindow>>(maintenance),
                       std::make_shared<std::vector<double>>()},
                      time);
    for (const char letter : past) {
      if (letter != ' ') tracked.Record(time, kInterval, {.probe = Result(letter)});
      time += kInterval;
    }
    return targets.emplace_back(tracked.listed());
  }

  slo::SeriesRegistry registry;
  std::vector<slo::MaintenanceWindow> maintenance;
  std::vector<slo::ListedHistory> targets;

 private:
  static prober::ProbeResult Result(char letter) {
    if (letter == '+') return {.outcome = prober::Outcome::kSuccess};
    if (letter == 's') {
      return {.outcome = prober::Outcome::kSuccess, .duration = std::chrono::seconds(1)};
    }
    if (letter == '?') return {.outcome = prober::Outcome::kUnknown, .error = "no descriptor"};
    return {prober::Outcome::kFailure, FailureReason::kStatus, "status 503 \xff"};
  }
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_TESTS_EXPORTER_STATUS_PROBED_TARGETS_H_
