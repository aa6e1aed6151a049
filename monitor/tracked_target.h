#ifndef SLOPROBE_MONITOR_TRACKED_TARGET_H_
#define SLOPROBE_MONITOR_TRACKED_TARGET_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/guarded.h"
#include "config/target.h"
#include "monitor/round.h"
#include "prober/result.h"
#include "slo/series_registry.h"

namespace sloprobe::monitor {

struct StepStats {
  prober::StepResult last;
  uint64_t failures = 0;
  uint64_t passes = 0;
  Duration passing_time{};  // Of all those.
};

// What the probes of one target have shown since this process started.
struct ProbeStats {
  uint64_t successes = 0;
  uint64_t unknowns = 0;
  std::array<uint64_t, kFailureReasonNames.size()> failures{};  // By FailureReason.

  std::shared_ptr<const std::vector<double>> duration_bounds;
  std::vector<uint64_t> duration_counts;  // Not cumulative. The last is above every bound.
  Duration duration_sum{};

  prober::PhaseTimes phases;  // Of the last probe.
  std::optional<WallTime> cert_expiry;
  std::optional<WallTime> cert_renewal_due;
  std::vector<EndpointStatus> endpoints;
  std::vector<StepStats> steps;  // Only for a journey.
  std::optional<PodCounts> pods;
  std::shared_ptr<const Leadership> leader;  // Null without a Lease.
};

struct ProbeSample {
  WallTime time;
  float seconds = 0;
  prober::Outcome outcome = prober::Outcome::kUnknown;
};

// A probe that failed, or that sloprobe could not judge.
struct FailedProbe {
  WallTime time;
  prober::Outcome outcome = prober::Outcome::kFailure;
  FailureReason reason = FailureReason::kProtocol;
  std::string error;
};

// Oldest first.
struct RecentProbes {
  static constexpr size_t kSamples = 60;
  static constexpr size_t kFailures = 10;

  std::vector<ProbeSample> samples;
  std::vector<FailedProbe> failures;
};

// What all targets take from the configuration.
struct TrackingSettings {
  std::shared_ptr<const std::vector<slo::MaintenanceWindow>> maintenance;
  std::shared_ptr<const std::vector<double>> duration_bounds;
};

// It borrows the probe's error.
slo::Observation ObservationOf(const prober::ProbeResult& probe, WallTime slot, Millis interval);

// A target that is being probed: the producer of one history. It turns each round into an
// observation, and keeps what only a probe can tell, such as phases and certificates. Safe on any
// thread. Only making and configuring one may wait for the disk, and then with no lock of its own.
class TrackedTarget {
 public:
  // Call Configure before anything else. The registry must outlive it.
  TrackedTarget(std::string name, slo::SeriesRegistry& registry);

  // Takes on a new definition, and keeps all that was counted.
  void Configure(std::shared_ptr<const config::Target> target, const TrackingSettings& settings,
                 WallTime now);
  RoundRequest NextRound(prober::Lane lane) const;
  // Accounts for the round of the grid slot at `slot`. Rounds come in order.
  void Record(WallTime slot, Millis interval, RoundResult round);
  // Accounts for slots in which no probe could be started.
  void RecordMissed(uint64_t slots);

  const std::string& name() const { return name_; }
  slo::ListedHistory listed() const { return {state_.Lock()->listing, history_}; }

  std::shared_ptr<const config::Target> target() const;
  ProbeStats Stats() const { return state_.Lock()->stats; }
  RecentProbes Recent() const;
  // Of the recent successes in the last five minutes, or three intervals if that is longer.
  std::optional<slo::Percentiles> RecentLatency(WallTime now) const;

 private:
  struct State {
    std::shared_ptr<const config::Target> target;
    std::shared_ptr<const slo::Listing> listing;
    ProbeStats stats;
    RecentProbes recent;
  };

  void RecordInHistory(WallTime slot, Millis interval, const RoundResult& round);

  const std::string name_;
  slo::SeriesRegistry& registry_;
  const slo::SharedHistory history_;
  Guarded<State> state_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_TRACKED_TARGET_H_
