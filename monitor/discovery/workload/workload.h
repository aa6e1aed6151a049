#ifndef SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_H_
#define SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_H_

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "monitor/cluster_view.h"
#include "monitor/discovery/api/metadata.h"
#include "monitor/discovery/api/resource.h"

namespace sloprobe::monitor {

// In the order of config::WorkloadKind.
inline constexpr std::array<Resource, 3> kWorkloadResources = {{
    {"/apis/apps/v1", "deployments", "Deployment"},
    {"/apis/apps/v1", "statefulsets", "StatefulSet"},
    {"/apis/apps/v1", "daemonsets", "DaemonSet"},
}};

// A Deployment, StatefulSet or DaemonSet.
//
// A *change* is a rollout or a scale-up. It begins when the template changes or more replicas are
// wanted, and ends when the status says that all of them are new and ready, or when it has made no
// pod for as long as its progress deadline. No status tells a scale-up from a lost pod, so each
// reading builds on the one before.
struct Workload {
  // `before` is the last reading of it, or null.
  static Workload Read(config::WorkloadKind kind, JsonView object, const Workload* before,
                       WallTime now);
  // What a round needs to know of it and its pods.
  WorkloadPods Describe(std::vector<std::shared_ptr<const WorkloadPod>> pods, WallTime now) const;

  // Whether they would be the same target.
  bool operator==(const Workload& other) const {
    return metadata == other.metadata && pod_template == other.pod_template;
  }

  Metadata metadata;  // With the annotations of its pod template beneath its own.
  PodProbes pod_template;
  size_t template_hash = 0;
  WallTime created;
  int wanted = 0;
  Millis progress_deadline{};
  bool overdue = false;  // Kubernetes says that it has passed that deadline.
  std::optional<WallTime> change_began;
  std::optional<WallTime> change_ended;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_H_
