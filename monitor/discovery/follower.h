#ifndef SLOPROBE_MONITOR_DISCOVERY_FOLLOWER_H_
#define SLOPROBE_MONITOR_DISCOVERY_FOLLOWER_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/config.h"
#include "monitor/discovery/api/resource_watch.h"
#include "monitor/discovery/cluster.h"
#include "monitor/discovery/lease/lease_checker.h"
#include "monitor/discovery/publisher.h"
#include "monitor/offer.h"

namespace sloprobe::monitor {

// Follows a cluster: runs the watches that a configuration needs, and turns its objects into offers
// of targets. Each object is an origin of its own, and only those that have changed are read and
// published. It has no thread or clock of its own. Use it on one thread at a time.
class Follower {
 public:
  using Publish = std::function<void(Offers)>;

  // The client and the cluster must outlive it.
  Follower(ApiClient& client, Cluster& cluster, Publish publish);

  // Publishes at once, from what is known already, so that no target waits for the API.
  void Configure(std::shared_ptr<const config::Config> config, const ClusterNames& names);

  // As ResourceWatch::Advance.
  SteadyTime Advance(SteadyTime now);

  bool healthy() const;
  // Whether each first list has come to an end, good or bad, and all that they had is published.
  bool settled() const { return settled_; }
  // Of the watches that are failing.
  std::vector<WatchProblem> Problems() const;

 private:
  void PublishChanges();
  void LogHealth(SteadyTime now);

  ApiClient& client_;
  Cluster& cluster_;
  const Publish publish_;

  std::optional<Selection> selection_;
  std::map<std::pair<const ObjectTable*, std::string>, ResourceWatch> watches_;
  LeaseChecker lease_checker_;
  Publisher publisher_;
  std::optional<SteadyTime> publish_time_;
  bool settled_ = false;
  std::optional<SteadyTime> outage_logged_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_FOLLOWER_H_
