#ifndef SLOPROBE_MONITOR_DISCOVERY_DISCOVERY_H_
#define SLOPROBE_MONITOR_DISCOVERY_DISCOVERY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "base/guarded.h"
#include "config/config.h"
#include "monitor/monitor.h"

namespace sloprobe::monitor {

struct DiscoveryHealth {
  bool healthy = false;
  uint64_t errors = 0;
};

// Gives a monitor the targets and pods of a Kubernetes cluster, from a thread of its own that runs
// only while the configuration has `kubernetes`. Destroying it never waits for the network.
class Discovery {
 public:
  // An empty `kubeconfig` means the pod's service account. The monitor must outlive this.
  Discovery(std::string kubeconfig, Monitor& monitor);
  ~Discovery();

  // Call it before the monitor gets the same configuration, lest a probe take a Service for a plain
  // name, and one call at a time. Fails, changing nothing, if a given kubeconfig is unusable when
  // first needed.
  absl::Status Configure(std::shared_ptr<const config::Config> config);

  // Absent without `kubernetes`. Safe on any thread.
  std::optional<DiscoveryHealth> health() const;

 private:
  class Worker;

  const std::string kubeconfig_;
  Monitor& monitor_;
  Guarded<std::optional<DiscoveryHealth>> health_;
  std::unique_ptr<Worker> worker_;  // Last, since its thread uses the rest.
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_DISCOVERY_H_
