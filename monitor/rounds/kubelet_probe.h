#ifndef SLOPROBE_MONITOR_ROUNDS_KUBELET_PROBE_H_
#define SLOPROBE_MONITOR_ROUNDS_KUBELET_PROBE_H_

#include <vector>

#include "monitor/cluster_view.h"
#include "prober/prober.h"

namespace sloprobe::monitor {

// The probes to run on a pod: its own, or the one that annotations put in their place. The error
// says why there is none.
absl::StatusOr<std::vector<ContainerProbe>> ChooseProbes(const PodProbes& pod,
                                                         const config::PodRequest& annotated);

// Makes `request` do what the kubelet would for the probe. Its host is always `address`.
void AimAsKubelet(const ContainerProbe& probe, const IpAddress& address,
                  prober::ProbeRequest& request);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_KUBELET_PROBE_H_
