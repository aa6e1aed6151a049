#include "monitor/discovery/workload/workload.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "monitor/discovery/workload/pod_probes.h"

namespace sloprobe::monitor {
namespace {

constexpr Millis kUsualProgressDeadline = std::chrono::minutes(10);
// For a pod to be made, scheduled and taken up by its node.
constexpr Millis kTimeToPlacePod = std::chrono::seconds(10);
// A status may reach us a moment before the pods that it counts.
constexpr Millis kLagBetweenWatches = std::chrono::seconds(2);

struct Replicas {
  int wanted = 0;
  int present = 0;
  int updated = 0;
  int ready = 0;
};

Replicas CountReplicas(config::WorkloadKind kind, JsonView object) {
  const JsonView status = object["status"];
  if (kind == config::WorkloadKind::kDaemonSet) {
    return {status["desiredNumberScheduled"].Count(), status["currentNumberScheduled"].Count(),
            status["updatedNumberScheduled"].Count(), status["numberReady"].Count()};
  }
  return {object["spec"]["replicas"].Count(1), status["replicas"].Count(),
          status["updatedReplicas"].Count(), status["readyReplicas"].Count()};
}

// Only a Deployment has those that sloprobe asks for.
JsonView ConditionOf(JsonView object, std::string_view type) {
  for (const JsonView condition : object["status"]["conditions"].Items()) {
    if (condition["type"].Text() == type) return condition;
  }
  return {};
}

Millis ProgressDeadlineOf(JsonView spec) {
  // The greatest number stands for no deadline.
  const int seconds = spec["progressDeadlineSeconds"].Count();
  if (seconds == 0 || seconds == std::numeric_limits<int>::max()) return kUsualProgressDeadline;
  return std::chrono::seconds(seconds);
}

}  // namespace

Workload Workload::Read(config::WorkloadKind kind, JsonView object, const Workload* before,
                        WallTime now) {
  const JsonView metadata = object["metadata"];
  const JsonView pod = object["spec"]["template"];
  const Replicas replicas = CountReplicas(kind, object);
  const std::string progress = ConditionOf(object, "Progressing")["reason"].Text();
  const bool observed =
      object["status"]["observedGeneration"].Count() >= metadata["generation"].Count();
  Workload read = {.metadata = Metadata::Read(metadata),
                   .pod_template = ReadPodProbes(pod["spec"]),
                   .template_hash = pod.Hash(),
                   .created = metadata["creationTimestamp"].Time().value_or(WallTime()),
                   .wanted = metadata["deletionTimestamp"] ? 0 : replicas.wanted,
                   .progress_deadline = ProgressDeadlineOf(object["spec"]),
                   .overdue = observed && progress == "ProgressDeadlineExceeded",
                   .why_no_pods = ConditionOf(object, "ReplicaFailure")["message"].Text()};
  Metadata of_pod = Metadata::Read(pod["metadata"]);
  read.metadata.annotations.merge(of_pod.annotations);
  read.metadata.prometheus_opt_in |= of_pod.prometheus_opt_in;

  const bool rolling = !observed || replicas.updated < replicas.wanted ||
                       replicas.present > replicas.updated ||
                       (!progress.empty() && progress != "NewReplicaSetAvailable");
  const bool is_new = before == nullptr || before->created != read.created;
  read.first_read = is_new ? now : before->first_read;
  if (is_new) {
    if (rolling) read.change = {read.created, replicas.updated};
  } else if (read.template_hash != before->template_hash) {
    read.change = {now, 0};
  } else if (read.wanted > before->wanted) {
    read.change = {now, replicas.updated};
  } else {
    read.change = before->change;
  }
  if (!read.change || read.change->ended || !observed) return read;
  if (replicas.updated > read.change->most_updated) read.change = {now, replicas.updated};
  if (!rolling && replicas.ready >= replicas.wanted) read.change->ended = now;
  return read;
}

WorkloadPods Workload::Describe(std::vector<std::shared_ptr<const WorkloadPod>> pods,
                                WallTime now) const {
  using Progress = WorkloadPod::Progress;
  WallTime progressed = change ? change->progressed : created;
  bool some_ready = false;
  bool found_starting = false;
  bool some_starting = pods.empty() && now - progressed < kTimeToPlacePod;
  for (const auto& pod : pods) {
    // Only the pods can tell of the progress that was made before we looked.
    if (pod->created <= first_read) progressed = std::max(progressed, pod->created);
    some_ready |= pod->ready;
    const Millis patience =
        pod->progress == Progress::kStarting ? progress_deadline : kTimeToPlacePod;
    const bool on_its_way =
        !pod->ready && pod->progress <= Progress::kStarting && now - pod->created < patience;
    some_starting |= on_its_way;
    found_starting |= on_its_way && pod->created <= first_read;
  }
  const bool under_way = change && (!change->ended || now - *change->ended < kLagBetweenWatches);
  return {.state = WorkloadPods::State::kKnown,
          .created = created,
          .young = now - created < progress_deadline,
          .wanted = wanted,
          .changing = under_way && !overdue && now - progressed < progress_deadline,
          .may_be_changing = found_starting && !overdue,
          .starting = some_starting && !some_ready && !overdue,
          .why_no_pods = why_no_pods,
          .pods = std::move(pods)};
}

}  // namespace sloprobe::monitor
