#include "monitor/rounds/workload_round.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "monitor/rounds/endpoint_probes.h"
#include "monitor/rounds/kubelet_probe.h"

namespace sloprobe::monitor {
namespace {

constexpr Millis kTimeForKubeletToNotice = std::chrono::minutes(2);

// Whether nothing has been judged since the workload was made, or since it was last idle. Only then
// are pods that are still starting no outage.
bool ComesFromZero(const WorkloadPods& workload, const RoundMemory& memory) {
  if (!memory.last_judged) return memory.idle_until || workload.young;
  return *memory.last_judged < workload.created || memory.last_judged < memory.idle_until;
}

// A restart of sloprobe hides the beginning of a change, but not that all was well before it.
bool IsChanging(const WorkloadPods& workload, const RoundMemory& memory) {
  const bool was_up = memory.last_judged && memory.has_passed && !memory.down;
  return workload.changing || (workload.may_be_changing && was_up);
}

// Absent if there are pods to probe.
std::optional<RoundResult> WithoutProbing(const WorkloadPods& workload, const RoundRequest& round) {
  if (workload.state == WorkloadPods::State::kUnknown) return PodsNotYetKnown();
  if (workload.state == WorkloadPods::State::kMissing) {
    // A discovered target is about to go with its workload.
    const bool discovered = round.target->source == config::TargetSource::kKubernetes;
    RoundResult missing = {.probe =
                               TooFewEndpoints(round.target->url.Reveal() + " does not exist")};
    if (discovered) missing.probe.outcome = prober::Outcome::kUnknown;
    if (workload.stale) DoubtAbsentPods(missing);
    return missing;
  }
  if (workload.wanted == 0 && workload.stale) {
    return RoundResult{
        .probe = {.error = "the Kubernetes API is failing, so it may have left zero"}};
  }
  if (workload.wanted == 0) {
    return RoundResult{.probe = {.error = "it is scaled to zero"},
                       .idle = slo::IdleCause::kScaledToZero,
                       .pods = PodCounts()};
  }
  if (workload.starting && !workload.stale && ComesFromZero(workload, round.memory)) {
    return RoundResult{.probe = {.error = "its first pods are starting"},
                       .idle = slo::IdleCause::kStarting,
                       .pods = PodCounts{.wanted = workload.wanted}};
  }
  return std::nullopt;
}

// Gives the result of one container's probe what the cluster knows of it.
struct PodProbeJudge {
  void operator()(prober::ProbeResult& result) const {
    // Nobody checks this certificate, so its expiry harms nobody.
    result.soonest_cert_expiry.reset();
    if (result.success()) return;
    if (!container.empty()) result.error.insert(0, fmt::format("container {}: ", container));
    if (too_early) {
      result.outcome = prober::Outcome::kUnknown;
      result.error += "; the kubelet would not probe it yet";
    }
    if (unproven) DoubtUnreachedPod(long_ready, result);
  }

  std::string container;  // Empty if it is the only one with a probe.
  bool too_early = false;
  bool unproven = false;  // The pod is ready, and its target has never passed.
  bool long_ready = false;
};

EndpointPlan PlanForPod(const WorkloadPod& pod, const RoundRequest& round,
                        const prober::ProbeRequest& shared, WallTime now) {
  const config::Target& target = *round.target;
  EndpointPlan plan = {.endpoint = {pod.address ? pod.address->ToString() : "", pod.name,
                                    pod.ready && pod.address.has_value()}};
  if (!plan.endpoint.ready) {
    plan.endpoint.result = TooFewEndpoints(pod.trouble);
    // A running pod is probed all the same, to show what the kubelet objects to.
    if (!pod.address || pod.progress == WorkloadPod::Progress::kTroubled) return plan;
  }
  const auto probes = ChooseProbes(pod.spec, target.cluster().pod_request);
  if (!probes.ok()) {
    if (pod.ready) {
      plan.endpoint.result = {.error = std::string(Message(probes.status())),
                              .misconfigured = true};
    }
    return plan;
  }
  for (const ContainerProbe& probe : *probes) {
    prober::ProbeRequest request = shared;
    AimAsKubelet(probe, *pod.address, request);
    request.timeout =
        std::min<Duration>(target.cluster().pod_timeout.value_or(request.timeout), target.interval);
    plan.probes.push_back(
        {std::move(request),
         PodProbeJudge{.container = probes->size() > 1 ? probe.container : "",
                       .too_early = probe.initial_delay > Millis(0) && pod.started &&
                                    now < *pod.started + probe.initial_delay,
                       .unproven = pod.ready && !round.memory.has_passed,
                       .long_ready = now - pod.created > kTimeForKubeletToNotice}});
  }
  return plan;
}

RoundResult FoldWorkload(config::EndpointRule rule, std::vector<EndpointResult> pods, int wanted,
                         int min_ready) {
  const auto ready = std::ranges::count_if(pods, &EndpointResult::ready);
  const auto passing = std::ranges::count_if(
      pods, [](const EndpointResult& pod) { return pod.ready && pod.result.success(); });
  RoundResult result = Fold(rule, std::move(pods), min_ready);
  result.pods = {wanted, static_cast<int>(passing),
                 std::max({1, min_ready, static_cast<int>(SuccessesNeeded(rule, ready))})};
  return result;
}

}  // namespace

std::unique_ptr<prober::Pending> StartWorkloadRound(const RoundRequest& round,
                                                    const prober::ProbeRequest& request,
                                                    prober::Prober& prober,
                                                    const ClusterView* cluster, WallTime now,
                                                    RoundCallback done) {
  const config::Target& target = *round.target;
  const config::ClusterTerms& terms = target.cluster();
  const WorkloadPods workload = cluster ? cluster->FindWorkload(*terms.workload) : WorkloadPods();
  if (std::optional<RoundResult> result = WithoutProbing(workload, round)) {
    done(*std::move(result));
    return nullptr;
  }

  std::vector<EndpointPlan> plans;
  plans.reserve(workload.pods.size());
  for (const auto& pod : workload.pods) plans.push_back(PlanForPod(*pod, round, request, now));
  int min_ready = terms.min_ready ? terms.min_ready->Of(workload.wanted) : 0;
  if (IsChanging(workload, round.memory)) min_ready = std::min(min_ready, 1);
  return ProbeEndpoints(
      std::move(plans), prober,
      [rule = target.endpoints, wanted = workload.wanted, min_ready, stale = workload.stale,
       why_no_pods = workload.why_no_pods,
       done = std::move(done)](std::vector<EndpointResult> pods) {
        RoundResult result = FoldWorkload(rule, std::move(pods), wanted, min_ready);
        if (!result.probe.success() && !why_no_pods.empty()) {
          result.probe.error += "; Kubernetes cannot make pods: " + Quote(why_no_pods);
        }
        if (stale) DoubtAbsentPods(result);
        done(std::move(result));
      });
}

}  // namespace sloprobe::monitor
