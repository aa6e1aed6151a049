#ifndef SLOPROBE_MONITOR_DISCOVERY_DISCOVERY_H_
#define SLOPROBE_MONITOR_DISCOVERY_DISCOVERY_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/guarded.h"
#include "config/config.h"
#include "monitor/cluster_view.h"
#include "monitor/discovery/api/watch_problem.h"
#include "monitor/offer.h"
#include "prober/client/cluster_credentials.h"

namespace sloprobe::monitor {

struct DiscoveryHealth {
  bool knows_all_targets() const { return settled && healthy; }

  bool healthy = false;
  uint64_t errors = 0;
  // Whether every kind of object has been listed and published, or has failed to be.
  bool settled = false;
  std::vector<WatchProblem> problems;
};

// Follows a Kubernetes cluster from a thread of its own, which runs only while the configuration
// has `kubernetes`. Destroying it never waits for the network.
class Discovery {
 public:
  // `publish` gets the offers of the objects that have changed, one call at a time.
  Discovery(prober::ClusterCredentials::Options credentials, std::function<void(Offers)> publish);
  ~Discovery();

  // One call at a time. Fails, changing nothing, if a given kubeconfig is unusable when first
  // needed.
  absl::Status Configure(std::shared_ptr<const config::Config> config);
  // Null without `kubernetes`. Call it as Configure is called; the view is safe on any thread.
  std::shared_ptr<const ClusterView> view() const;

  // Absent without `kubernetes`. Safe on any thread.
  std::optional<DiscoveryHealth> health() const { return health_.Copy(); }

 private:
  class Worker;

  const prober::ClusterCredentials::Options credentials_;
  const std::function<void(Offers)> publish_;
  Guarded<std::optional<DiscoveryHealth>> health_;
  std::unique_ptr<Worker> worker_;  // Last, since its thread uses the rest.
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_DISCOVERY_H_
