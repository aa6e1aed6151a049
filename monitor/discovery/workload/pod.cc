#include "monitor/discovery/workload/pod.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "monitor/discovery/workload/pod_probes.h"

namespace sloprobe::monitor {
namespace {

constexpr size_t kLongestTrouble = 200;

// A Deployment names each ReplicaSet after itself and the hash that labels its pods. So no
// ReplicaSet need be watched, and selectors that overlap confuse nothing.
std::string OwnerOf(JsonView metadata) {
  for (const JsonView owner : metadata["ownerReferences"].Items()) {
    if (!owner["controller"].Flag() || !owner["apiVersion"].Text().starts_with("apps/")) continue;
    const std::string kind = owner["kind"].Text();
    const std::string name = owner["name"].Text();
    if (kind != "ReplicaSet") return ToLower(kind) + "/" + name;
    const std::string suffix = "-" + metadata["labels"]["pod-template-hash"].Text();
    if (name.ends_with(suffix)) return "deployment/" + name.substr(0, name.size() - suffix.size());
  }
  return "";
}

// Empty if the container is running, or on its way to its first start.
std::string TroubleOf(JsonView container) {
  const JsonView state = container["state"];
  std::string waiting = state["waiting"]["reason"].Text();
  if (!waiting.empty() && waiting != "ContainerCreating" && waiting != "PodInitializing") {
    return waiting;
  }
  if (state["terminated"]["exitCode"].Count() != 0) return "exited with an error";
  const bool restarted = container["restartCount"].Count() > 0;
  const bool done = container["ready"].Flag() || state["terminated"];
  return restarted && !done ? "restarted, and is not ready" : "";
}

std::optional<WallTime> LatestStart(JsonView status) {
  std::optional<WallTime> started;
  for (const JsonView container : status["containerStatuses"].Items()) {
    started = std::max(started, container["state"]["running"]["startedAt"].Time());
  }
  return started;
}

// Until a pod is first ready, its Ready condition dates from before its containers started.
bool WasReady(JsonView status, std::optional<WallTime> started) {
  return started && std::ranges::any_of(status["conditions"].Items(), [&](JsonView condition) {
           return condition["type"].Text() == "Ready" &&
                  condition["lastTransitionTime"].Time() > *started + std::chrono::seconds(1);
         });
}

void ExplainUnready(JsonView status, WorkloadPod& pod) {
  using Progress = WorkloadPod::Progress;
  pod.trouble = pod.address ? "Kubernetes does not count it as ready" : "it has not started";
  for (const JsonView condition : status["conditions"].Items()) {
    if (condition["type"].Text() != "PodScheduled" || condition["status"].Text() != "False")
      continue;
    pod.progress = Progress::kTroubled;
    pod.trouble = fmt::format("{}: {}", condition["reason"].Text(),
                              ToValidUtf8(condition["message"].Text().substr(0, kLongestTrouble)));
    return;
  }
  for (const char* key : {"initContainerStatuses", "containerStatuses"}) {
    for (const JsonView container : status[key].Items()) {
      const std::string trouble = TroubleOf(container);
      pod.progress = trouble.empty() ? Progress::kStarting : Progress::kTroubled;
      if (trouble.empty()) continue;
      pod.trouble = fmt::format("container {}: {}", container["name"].Text(), trouble);
      return;
    }
  }
  if (WasReady(status, pod.started)) pod.progress = Progress::kWasReady;
}

}  // namespace

std::optional<WorkloadPod> ReadPod(JsonView object) {
  const JsonView metadata = object["metadata"];
  const JsonView status = object["status"];
  const std::string phase = status["phase"].Text();
  if (metadata["deletionTimestamp"] || phase == "Succeeded" || phase == "Failed") {
    return std::nullopt;
  }
  WorkloadPod pod = {.name = metadata["name"].Text(),
                     .owner = OwnerOf(metadata),
                     .address = IpAddress::Parse(status["podIP"].Text()),
                     .created = metadata["creationTimestamp"].Time().value_or(WallTime()),
                     .started = LatestStart(status),
                     .spec = ReadPodProbes(object["spec"])};
  for (const JsonView condition : status["conditions"].Items()) {
    pod.ready |= condition["type"].Text() == "Ready" && condition["status"].Text() == "True";
  }
  pod.ready &= pod.address.has_value();
  if (!pod.ready) ExplainUnready(status, pod);
  return pod;
}

}  // namespace sloprobe::monitor
