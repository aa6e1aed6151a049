#ifndef SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_POD_H_
#define SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_POD_H_

#include <optional>

#include "monitor/cluster_view.h"
#include "monitor/discovery/api/json_view.h"
#include "monitor/discovery/api/resource.h"

namespace sloprobe::monitor {

inline constexpr Resource kPods = {
    "/api/v1", "pods", "Pod", "fieldSelector=status.phase%21%3DSucceeded,status.phase%21%3DFailed"};

// Absent for a pod that has ended or is being deleted. Its address may be another's by now.
std::optional<WorkloadPod> ReadPod(JsonView object);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_POD_H_
