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
#include "prober/result.h"
#include "slo/archive.h"

namespace sloprobe::monitor {

// The last probe of one address or pod.
struct EndpointStatus {
  std::string address;
  std::string pod;
  bool ready = true;
  bool up = false;
  std::string error;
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
  std::vector<EndpointStatus> endpoints;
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

struct TargetSnapshot {
  std::shared_ptr<const config::Target> target;
  ProbeStats stats;
  slo::Standing standing;
};

// A target that is being probed, as other threads see it. Each method copies under a short lock.
class TrackedTarget {
 public:
  TrackedTarget(std::shared_ptr<const config::Target> target, slo::SharedHistory history);

  const std::string& name() const { return name_; }
  const slo::SharedHistory& history() const { return history_; }

  std::shared_ptr<const config::Target> target() const;
  TargetSnapshot Snapshot(WallTime now) const;
  RecentProbes Recent() const;

 private:
  const std::string name_;
  const slo::SharedHistory history_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_TRACKED_TARGET_H_
