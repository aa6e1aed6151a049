#include "monitor/discovery/cluster.h"

#include "monitor/discovery/workload/pod.h"

namespace sloprobe::monitor {

Cluster::Cluster(const Clock& clock)
    : pods_(kPods, {.read = [](JsonView pod, auto*) { return ReadPod(pod); },
                    .group = &WorkloadPod::owner}),
      leaders_(clock),
      services_(pods_),
      workloads_{{{config::WorkloadKind::kDeployment, pods_, clock},
                  {config::WorkloadKind::kStatefulSet, pods_, clock},
                  {config::WorkloadKind::kDaemonSet, pods_, clock}}},
      finders_{&services_, &ingresses_, &routes_, &probes_, &webhooks_} {
  for (WorkloadFinder& finder : workloads_) finders_.push_back(&finder);
  // A Service may name a port that only its pods have.
  pods_.WhenFirstListed([this] { services_.NoteAllChanged(); });
  services_.slices().WhenFirstListed([this] { services_.NoteAllChanged(); });
}

std::vector<std::pair<ObjectTable*, Namespaces>> Cluster::ScopesFor(const Selection& selection) {
  using enum config::ObjectKind;
  const Namespaces webhooks = selection.ScopeOf(kWebhook);
  const Namespaces services =
      Union(Union(selection.usual(), selection.ScopeOf(kService)), webhooks);
  const Namespaces routes = selection.ScopeOf(kHttpRoute);
  std::vector<std::pair<ObjectTable*, Namespaces>> scopes = {
      {&services_.table(), services},
      {&services_.slices(), services},
      {&pods_, selection.workloads()},
      {&leaders_.table(), selection.leases()},
      {&ingresses_.table(), selection.ScopeOf(kIngress)},
      {&routes_.table(), routes},
      {&routes_.gateways(), routes.empty() ? routes : Union(routes, selection.usual())},
      {&probes_.table(), selection.ScopeOf(kProbe)}};
  for (WorkloadFinder& finder : workloads_)
    scopes.emplace_back(&finder.table(), selection.workloads());
  for (ObjectTable& table : webhooks_.tables()) {
    scopes.emplace_back(&table, webhooks.empty() ? webhooks : Namespaces{""});
  }
  return scopes;
}

}  // namespace sloprobe::monitor
