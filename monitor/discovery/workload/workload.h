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
// wanted, and makes progress whenever more pods are new than before. It ends when the status says
// that all of them are new and ready, or after a progress deadline without progress. No status
// tells a scale-up from a lost pod, so each reading builds on the one before.
struct Workload {
  struct Change {
    WallTime progressed;
    int most_updated = 0;
    std::optional<WallTime> ended;
  };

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
  std::string why_no_pods;
  WallTime first_read;
  std::optional<Change> change;  // The latest.
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_H_
