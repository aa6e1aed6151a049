#ifndef SLOPROBE_MONITOR_DISCOVERY_FOLLOWER_H_
#define SLOPROBE_MONITOR_DISCOVERY_FOLLOWER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/config.h"
#include "config/label_selector.h"
#include "monitor/discovery/catalog.h"
#include "monitor/discovery/resource_watch.h"
#include "monitor/monitor.h"

namespace sloprobe::monitor {

// Follows a cluster: runs the watches that a configuration needs, and turns annotated Services into
// targets. It has no thread or clock of its own. Use it on one thread at a time.
class Follower {
 public:
  using Publish = std::function<void(config::TargetList, std::vector<SkippedTarget>)>;

  // The client and the catalog must outlive it.
  Follower(ApiClient& client, Catalog& catalog, Publish publish);

  // Publishes at once, from what is known already, so that no target waits for the API.
  void Configure(std::shared_ptr<const config::Config> config, const ClusterNames& names);

  // As ResourceWatch::Advance.
  SteadyTime Advance(SteadyTime now);

  bool healthy() const;

 private:
  struct Verdict {
    std::shared_ptr<const Service> service;
    std::shared_ptr<const config::Target> target;  // Null if the Service is skipped.
    std::string why_skipped;
  };

  Verdict Judge(const ObjectKey& key, std::shared_ptr<const Service> service) const;
  void PublishTargets();
  void LogHealth(SteadyTime now);

  ApiClient& client_;
  Catalog& catalog_;
  const Publish publish_;

  std::shared_ptr<const config::Config> config_;
  std::optional<config::LabelSelector> selector_;  // Absent: discover nothing.
  std::map<std::pair<std::string, Resource>, ResourceWatch> watches_;

  std::map<ObjectKey, Verdict> verdicts_;
  uint64_t published_revision_ = 0;
  std::optional<SteadyTime> publish_time_;

  std::optional<SteadyTime> outage_logged_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_FOLLOWER_H_
