#include "monitor/discovery/workload/workload_finder.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "monitor/discovery/request_annotations.h"
#include "monitor/rounds/kubelet_probe.h"

namespace sloprobe::monitor {
namespace {

absl::StatusOr<config::PodRequest> AnnotatedRequest(const config::Annotations& annotations) {
  absl::Status names =
      config::CheckAnnotationNames(annotations, {"min-ready", "port", "path", "scheme"});
  if (!names.ok()) return names;
  const absl::StatusOr<std::string> path = AnnotatedPath(annotations);
  if (!path.ok()) return path.status();
  const absl::StatusOr<std::optional<bool>> tls = AnnotatedTls(annotations);
  if (!tls.ok()) return tls.status();
  return config::PodRequest{config::AnnotationValue(annotations, "port"), *path, *tls};
}

}  // namespace

WorkloadFinder::WorkloadFinder(config::WorkloadKind kind, const Table<WorkloadPod>& pods,
                               const Clock& clock)
    : TableFinder(config::ObjectKind::kWorkload, kWorkloadResources[static_cast<size_t>(kind)],
                  [kind, &clock](JsonView object, const Workload* before) {
                    return Workload::Read(kind, object, before, clock.Now());
                  }),
      kind_(kind),
      pods_(pods),
      clock_(clock) {}

absl::StatusOr<Offer> WorkloadFinder::OfferOf(const ObjectKey& key,
                                              const config::Annotations& annotations,
                                              const Selection& selection) const {
  const absl::StatusOr<config::PodRequest> request = AnnotatedRequest(annotations);
  if (!request.ok()) return request.status();
  const std::string name = NameOf(key);
  if (const auto probes = ChooseProbes(table().Find(key)->pod_template, *request); !probes.ok()) {
    if (!request->empty()) return probes.status();
    return Offer{.skipped = {{name, fmt::format("{}. If its pods serve HTTP, annotate it with "
                                                "sloprobe.io/port and sloprobe.io/path",
                                                Message(probes.status()))}}};
  }
  return OfferOfOne(config::MakeDiscoveredTarget(
      selection.config(),
      {.ns = key.ns,
       .name = name,
       .url = name,
       .module = config::KubeletModule(),
       .labels = {{"target_namespace", key.ns}, {"target_workload", key.name}},
       .cluster = {.workload = {{kind_, key}}, .pod_request = *request, .finds_lease = true}},
      annotations));
}

WorkloadPods WorkloadFinder::FindWorkload(const ObjectKey& key) const {
  const Knowledge knowledge = std::min(table().KnowledgeOf(key.ns), pods_.KnowledgeOf(key.ns));
  if (knowledge < Knowledge::kStale) return {};
  WorkloadPods found = {.state = WorkloadPods::State::kMissing};
  if (const auto workload = table().Find(key)) {
    found =
        workload->Describe(pods_.Group({key.ns, ToLower(kind()) + "/" + key.name}), clock_.Now());
  }
  found.stale = knowledge == Knowledge::kStale;
  return found;
}

}  // namespace sloprobe::monitor
