#ifndef SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_POD_PROBES_H_
#define SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_POD_PROBES_H_

#include "monitor/cluster_view.h"
#include "monitor/discovery/api/json_view.h"

namespace sloprobe::monitor {

// From the `spec` of a pod or its template. Each container gives its readiness probe, or else its
// liveness probe, if that can be run from outside the pod's node.
PodProbes ReadPodProbes(JsonView spec);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_POD_PROBES_H_
