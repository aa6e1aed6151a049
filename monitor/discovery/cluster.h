#ifndef SLOPROBE_MONITOR_DISCOVERY_CLUSTER_H_
#define SLOPROBE_MONITOR_DISCOVERY_CLUSTER_H_

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "monitor/cluster_view.h"
#include "monitor/discovery/httproute/httproute_finder.h"
#include "monitor/discovery/ingress/ingress_finder.h"
#include "monitor/discovery/lease/leaders.h"
#include "monitor/discovery/probe/probe_finder.h"
#include "monitor/discovery/service/service_finder.h"
#include "monitor/discovery/webhook/webhook_finder.h"
#include "monitor/discovery/workload/workload_finder.h"

namespace sloprobe::monitor {

// All that the API last told of: every kind of discovery, with its tables. A Follower fills it on
// one thread, and rounds read it as a ClusterView on any.
class Cluster final : public ClusterView {
 public:
  // The clock must outlive it.
  explicit Cluster(const Clock& clock);

  // Every table, and where it must be watched for this selection. The chart's RBAC follows this.
  std::vector<std::pair<ObjectTable*, Namespaces>> ScopesFor(const Selection& selection);
  std::span<Finder* const> finders() { return finders_; }
  Leaders& leaders() { return leaders_; }
  void SetNames(const ClusterNames& names) { services_.SetNames(names); }

  ServicePods FindService(std::string_view host, uint16_t port) const override {
    return services_.FindService(host, port);
  }
  ServicePods FindServiceOnly(std::string_view host, uint16_t port) const override {
    return services_.FindServiceOnly(host, port);
  }
  ServicePods FindContainerPort(const config::ContainerPort& port) const override {
    return services_.FindContainerPort(port);
  }
  std::string domain() const override { return services_.domain(); }
  WorkloadPods FindWorkload(const config::WorkloadKey& key) const override {
    return workloads_[static_cast<size_t>(key.kind)].FindWorkload(key.object);
  }
  Leadership FindLeader(const ObjectKey& lease, Duration interval) const override {
    return leaders_.FindLeader(lease, interval);
  }
  std::vector<ObjectKey> FindLeasesHeldBy(const std::string& ns,
                                          std::span<const std::string> pods) const override {
    return leaders_.FindLeasesHeldBy(ns, pods);
  }

 private:
  Table<WorkloadPod> pods_;
  Leaders leaders_;
  ServiceFinder services_;
  std::array<WorkloadFinder, 3> workloads_;  // By config::WorkloadKind.
  IngressFinder ingresses_;
  HttpRouteFinder routes_;
  ProbeFinder probes_;
  WebhookFinder webhooks_;
  std::vector<Finder*> finders_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_CLUSTER_H_
