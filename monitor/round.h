#ifndef SLOPROBE_MONITOR_ROUND_H_
#define SLOPROBE_MONITOR_ROUND_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "config/target.h"
#include "monitor/cluster_view.h"
#include "prober/prober.h"
#include "slo/idle_cause.h"

namespace sloprobe::monitor {

// The last probe of one address or pod.
struct EndpointStatus {
  std::string address;  // Empty for a pod that has none yet.
  std::string pod;
  bool ready = true;
  bool up = false;
  std::string error;
};

struct PodCounts {
  int wanted = 0;
  int passing = 0;
  int needed = 0;
};

// What one turn of a target found. With several endpoints, `probe` is their folded verdict.
struct RoundResult {
  prober::ProbeResult probe;
  std::vector<EndpointStatus> endpoints;
  bool hung = false;  // Some probe of the round held its slot until the deadline.
  // Set if the workload is not meant to be serving. Then `probe` gives no verdict.
  std::optional<slo::IdleCause> idle;
  std::optional<PodCounts> pods;     // Only for a workload.
  std::optional<Leadership> leader;  // Only with a Lease.
};

using RoundCallback = std::function<void(RoundResult)>;

// What the earlier rounds of a target have left.
struct RoundMemory {
  bool has_passed = false;
  // The rest is given only for a target with ClusterTerms. For those, it all outlasts a restart.
  std::optional<WallTime> last_judged;
  std::optional<WallTime> idle_until;
  std::string lease;  // The one that its pods were last seen to hold.
  bool down = false;  // An outage is under way.
};

// What a round takes from outside its target.
struct RoundDependencies {
  std::shared_ptr<const ClusterView> cluster;  // Null without Kubernetes.
  // Those of `on_demand`, which bind the targets whose hosts others choose.
  std::shared_ptr<const config::HostRules> guards;
};

struct RoundRequest {
  std::shared_ptr<const config::Target> target;
  prober::Lane lane = prober::Lane::kScheduled;
  RoundMemory memory;
  bool detailed = false;  // As in ProbeRequest.
};

// Probes the target once, or each of its endpoints once. The contract is that of Prober::Start,
// except that `done` may run inside this call, when there is nothing to probe.
[[nodiscard]] std::unique_ptr<prober::Pending> StartRound(const RoundRequest& round,
                                                          prober::Prober& prober,
                                                          const RoundDependencies& dependencies,
                                                          const Clock& clock, RoundCallback done);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUND_H_
