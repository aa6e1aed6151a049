#ifndef SLOPROBE_CONFIG_CLUSTER_TERMS_H_
#define SLOPROBE_CONFIG_CLUSTER_TERMS_H_

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "config/module.h"

namespace sloprobe::config {

// Names a Kubernetes object. One that belongs to the whole cluster has no namespace.
struct ObjectKey {
  auto operator<=>(const ObjectKey&) const = default;
  // "NAMESPACE/NAME".
  std::string ToString() const { return ns + "/" + name; }

  std::string ns;
  std::string name;
};

enum class WorkloadKind { kDeployment, kStatefulSet, kDaemonSet };

inline constexpr std::array<std::string_view, 3> kWorkloadKindNames = {"deployment", "statefulset",
                                                                       "daemonset"};

struct WorkloadKey {
  auto operator<=>(const WorkloadKey&) const = default;
  // "NAMESPACE/deployment/NAME".
  std::string ToString() const;

  WorkloadKind kind = WorkloadKind::kDeployment;
  ObjectKey object;
};

// How many pods must pass.
struct MinReady {
  bool operator==(const MinReady&) const = default;
  // A share is rounded up.
  int Of(int wanted) const;

  int amount = 1;
  bool is_percent = false;
};

// A GET that annotations put in place of a pod's own probes. What is empty is taken from the pod's
// first HTTP probe.
struct PodRequest {
  bool operator==(const PodRequest&) const = default;
  bool empty() const { return port.empty() && path.empty() && !tls; }

  std::string port;  // A number, or the name of a container's port.
  std::string path;
  std::optional<bool> tls;
};

// A port that only the pods of a Service name. The target's URL has the name in place of a number.
struct ContainerPort {
  bool operator==(const ContainerPort&) const = default;

  ObjectKey service;
  std::string name;
};

// One way in which the API server connects to a webhook's Service.
struct Handshake {
  bool operator==(const Handshake&) const = default;

  std::string required_by;  // Such as "APIService v1beta1.metrics.k8s.io".
  uint16_t port = 443;
  bool verifies = true;
  std::string ca_bundle;                  // PEM. Empty: the system's roots.
  std::optional<WallTime> bundle_expiry;  // The latest. Absent if it holds no certificate.
};

// What ties a target to a Kubernetes cluster. Most targets have none of it.
struct ClusterTerms {
  bool operator==(const ClusterTerms&) const = default;

  // At most one of these three is set, and says what is probed in place of the URL.
  std::optional<WorkloadKey> workload;
  std::optional<ContainerPort> container_port;
  std::vector<Handshake> handshakes;

  // For a workload.
  std::optional<MinReady> min_ready;
  std::optional<Duration> pod_timeout;  // In place of each probe's own.
  PodRequest pod_request;

  std::optional<ObjectKey> lease;
  bool finds_lease = false;  // It is judged by whichever Lease its pods hold.

  bool tenant_chose_host = false;  // So the guards of /probe bind it.
  std::optional<WallTime> maintenance_until;
};

// Stands for the module of a workload, whose pods say how they are probed.
const std::shared_ptr<const Module>& KubeletModule();

// Whether `name` can be a namespace's or a Service's, and so part of a host name.
bool IsDnsLabel(std::string_view name);

absl::StatusOr<WorkloadKey> ParseWorkloadKey(std::string_view text);
// Reads "NAMESPACE/NAME", or "NAME" unless `usual_namespace` is empty.
absl::StatusOr<ObjectKey> ParseLeaseKey(std::string_view text, std::string_view usual_namespace);
// Reads "2" or "50%".
absl::StatusOr<MinReady> ParseMinReady(std::string_view text);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_CLUSTER_TERMS_H_
