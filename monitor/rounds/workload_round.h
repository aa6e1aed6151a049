#ifndef SLOPROBE_MONITOR_ROUNDS_WORKLOAD_ROUND_H_
#define SLOPROBE_MONITOR_ROUNDS_WORKLOAD_ROUND_H_

#include <memory>

#include "monitor/round.h"

namespace sloprobe::monitor {

// StartRound for a workload: probes each pod as the kubelet would. `request` has what all the
// probes share. `cluster` may be null.
[[nodiscard]] std::unique_ptr<prober::Pending> StartWorkloadRound(
    const RoundRequest& round, const prober::ProbeRequest& request, prober::Prober& prober,
    const ClusterView* cluster, WallTime now, RoundCallback done);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_WORKLOAD_ROUND_H_
