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

// Empty unless it is a Deployment.
std::string ProgressOf(JsonView object) {
  for (const JsonView condition : object["status"]["conditions"].Items()) {
    if (condition["type"].Text() == "Progressing") return condition["reason"].Text();
  }
  return "";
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
  const std::string progress = ProgressOf(object);
  const bool observed =
      object["status"]["observedGeneration"].Count() >= metadata["generation"].Count();
  Workload read = {.metadata = Metadata::Read(metadata),
                   .pod_template = ReadPodProbes(pod["spec"]),
                   .template_hash = pod.Hash(),
                   .created = metadata["creationTimestamp"].Time().value_or(WallTime()),
                   .wanted = metadata["deletionTimestamp"] ? 0 : replicas.wanted,
                   .progress_deadline = ProgressDeadlineOf(object["spec"]),
                   .overdue = observed && progress == "ProgressDeadlineExceeded"};
  read.metadata.annotations.merge(Metadata::Read(pod["metadata"]).annotations);

  const bool rolling = !observed || replicas.updated < replicas.wanted ||
                       replicas.present > replicas.updated ||
                       (!progress.empty() && progress != "NewReplicaSetAvailable");
  if (before == nullptr || before->created != read.created) {
    if (rolling) read.change_began = read.created;
  } else if (read.template_hash != before->template_hash || read.wanted > before->wanted) {
    read.change_began = now;
  } else {
    read.change_began = before->change_began;
    read.change_ended = before->change_ended;
  }
  const bool settled = !rolling && replicas.ready >= replicas.wanted;
  if (settled && read.change_began && !read.change_ended) read.change_ended = now;
  return read;
}

WorkloadPods Workload::Describe(std::vector<std::shared_ptr<const WorkloadPod>> pods,
                                WallTime now) const {
  using Progress = WorkloadPod::Progress;
  const WallTime began = change_began.value_or(created);
  WallTime progressed = began;
  bool some_ready = false;
  bool some_starting = pods.empty() && now - began < kTimeToPlacePod;
  for (const auto& pod : pods) {
    progressed = std::max(progressed, pod->created);
    some_ready |= pod->ready;
    const Millis patience =
        pod->progress == Progress::kStarting ? progress_deadline : kTimeToPlacePod;
    some_starting |= pod->progress != Progress::kTroubled && now - pod->created < patience;
  }
  const bool under_way =
      change_began && (!change_ended || now - *change_ended < kLagBetweenWatches);
  return {.state = WorkloadPods::State::kKnown,
          .created = created,
          .wanted = wanted,
          .changing = under_way && !overdue && now - progressed < progress_deadline,
          .starting = some_starting && !some_ready && !overdue,
          .pods = std::move(pods)};
}

}  // namespace sloprobe::monitor
