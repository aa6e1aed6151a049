#ifndef SLOPROBE_MONITOR_CLUSTER_VIEW_H_
#define SLOPROBE_MONITOR_CLUSTER_VIEW_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/ip_address.h"
#include "base/time.h"
#include "config/cluster_terms.h"

// What a round of probes needs to know about a Kubernetes cluster.
namespace sloprobe::monitor {

using config::ObjectKey;

struct ServicePod {
  std::string name;                  // Empty for an endpoint with no targetRef.
  std::vector<IpAddress> addresses;  // One for each family that it has; never empty.
  uint16_t port = 0;                 // The target port, or the asked one if the Service lacks it.
  bool ready = false;
};

struct ServicePods {
  enum class State {
    kNotAService,  // The host is not the name of a Service that we watch: ask DNS.
    kUnknown,      // It may be one, but the API has never answered.
    kMissing,      // It can only be one, and there is none.
    kKnown,
  };

  State state = State::kNotAService;
  bool port_listed = false;
  std::vector<ServicePod> pods;
  bool stale = false;  // The API is failing, so pods may have come and gone unseen.
  bool has_slices = false;
};

// The readiness or liveness probe of one container.
struct ContainerProbe {
  enum class Protocol : uint8_t { kHttp, kHttps, kTcp, kGrpc };

  bool operator==(const ContainerProbe&) const = default;
  bool is_http() const { return protocol == Protocol::kHttp || protocol == Protocol::kHttps; }

  std::string container;
  Protocol protocol = Protocol::kHttp;
  uint16_t port = 0;
  std::string path;  // Ready for a request line. For gRPC, the name of the service.
  std::vector<std::pair<std::string, std::string>> headers;
  Duration timeout = std::chrono::seconds(1);
  Millis initial_delay{};  // Only of a liveness probe, for which a pod does not wait to be ready.
};

// What the spec of a pod says about checking it.
struct PodProbes {
  bool operator==(const PodProbes&) const = default;

  std::vector<ContainerProbe> probes;
  std::string why_none;
  std::map<std::string, uint16_t, std::less<>> ports;  // The named ones.
};

struct WorkloadPod {
  // How far a pod that is not ready has come.
  enum class Progress : uint8_t { kUnplaced, kStarting, kWasReady, kTroubled };

  std::string name;
  std::string owner;  // Such as "deployment/karpenter". Empty if no workload owns it.
  std::optional<IpAddress> address;
  bool ready = false;
  Progress progress = Progress::kUnplaced;
  std::string trouble;  // Why it is not ready, in the words of Kubernetes.
  WallTime created;
  std::optional<WallTime> started;  // Its newest container.
  PodProbes spec;
};

struct WorkloadPods {
  enum class State { kUnknown, kMissing, kKnown };

  State state = State::kUnknown;
  bool stale = false;
  WallTime created;
  bool young = false;  // That was within its progress deadline.
  int wanted = 0;
  bool changing = false;         // A rollout or scale-up is under way, and within its deadline.
  bool may_be_changing = false;  // A pod was starting when we first looked, and still is.
  bool starting = false;         // No pod is ready, but one is on its way and within the deadline.
  std::string why_no_pods;       // Why Kubernetes cannot make them, if it says.
  std::vector<std::shared_ptr<const WorkloadPod>> pods;  // Less those that are ending.
};

// Whether anyone holds a Lease, going by the renewals that we have seen.
struct Leadership {
  enum class State : uint8_t {
    kUnknown,  // The API does not answer.
    kAwaited,  // It does, but it is too soon to tell.
    kLeading,
    kLost,
  };

  ObjectKey lease;
  State state = State::kUnknown;
  bool missing = false;  // The API has said that there is no such Lease.
  std::string holder;
  std::string pod;                // The part of `holder` that names a pod.
  std::optional<WallTime> since;  // When the holder last changed.
  Duration patience{};            // How long the Lease may go without a renewal.
  Duration silence{};             // How long it has, as far as the API has been answering.
};

// Safe on any thread, and never waits for the API.
class ClusterView {
 public:
  virtual ~ClusterView() = default;

  virtual ServicePods FindService(std::string_view host, uint16_t port) const = 0;
  // The same without the pods, and so at no cost for each of them.
  virtual ServicePods FindServiceOnly(std::string_view host, uint16_t port) const = 0;
  // Each pod has its own number for the port, or zero if it has no such port.
  virtual ServicePods FindContainerPort(const config::ContainerPort& port) const = 0;
  // What ends the full name of a Service, such as "cluster.local".
  virtual std::string domain() const = 0;

  virtual WorkloadPods FindWorkload(const config::WorkloadKey& key) const = 0;

  // Asking has the Lease followed until the next question, which should come within `interval`.
  virtual Leadership FindLeader(const ObjectKey& lease, Duration interval) const = 0;
  // The Leases that these pods of the namespace `ns` hold.
  virtual std::vector<ObjectKey> FindLeasesHeldBy(const std::string& ns,
                                                  std::span<const std::string> pods) const = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_CLUSTER_VIEW_H_
