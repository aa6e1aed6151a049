#include "monitor/rounds/fold.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sloprobe::monitor {
namespace {

std::string NameOf(const EndpointResult& endpoint) {
  return endpoint.pod.empty() ? endpoint.address : endpoint.pod;
}

// Empty if all of them pass.
std::string FirstTrouble(const std::vector<EndpointResult>& endpoints) {
  for (const EndpointResult& endpoint : endpoints) {
    if (endpoint.result.success()) continue;
    return fmt::format("; {}: {}", NameOf(endpoint), endpoint.result.error);
  }
  return "";
}

prober::ProbeResult Decide(config::EndpointRule rule, size_t min_ready,
                           std::vector<EndpointResult>& endpoints) {
  std::vector<EndpointResult*> passed;
  std::vector<EndpointResult*> failed;
  std::vector<EndpointResult*> unjudged;
  for (EndpointResult& endpoint : endpoints) {
    if (!endpoint.ready) continue;
    auto& not_passed = endpoint.result.judged() ? failed : unjudged;
    (endpoint.result.success() ? passed : not_passed).push_back(&endpoint);
  }
  const size_t ready = passed.size() + failed.size() + unjudged.size();
  if (endpoints.empty()) return TooFewEndpoints("there is no pod");
  if (ready == 0) return TooFewEndpoints("no pod is ready" + FirstTrouble(endpoints));
  if (passed.size() + unjudged.size() < min_ready) {
    return TooFewEndpoints(fmt::format("{} of {} pods passed, {} needed{}", passed.size(),
                                       endpoints.size(), min_ready, FirstTrouble(endpoints)));
  }

  const size_t needed = std::max(SuccessesNeeded(rule, ready), min_ready);
  if (passed.size() >= needed) {
    std::ranges::sort(passed, {}, [](const EndpointResult* e) { return e->result.charged(); });
    const Duration least = passed[needed - 1]->result.charged();
    std::ranges::sort(passed, {}, [](const EndpointResult* e) { return e->result.duration; });
    prober::ProbeResult& last_needed = passed[needed - 1]->result;
    last_needed.own_time = last_needed.duration - least;
    return std::move(last_needed);
  }
  EndpointResult& cause = *(passed.size() + unjudged.size() >= needed ? unjudged : failed).front();
  cause.result.error = fmt::format("{} of {} endpoints passed, {} needed; {}: {}", passed.size(),
                                   ready, needed, NameOf(cause), cause.result.error);
  return std::move(cause.result);
}

}  // namespace

prober::ProbeResult TooFewEndpoints(std::string error) {
  return {.outcome = prober::Outcome::kFailure,
          .reason = FailureReason::kNoEndpoints,
          .error = std::move(error)};
}

bool NeverConnected(const prober::ProbeResult& result) {
  if (result.outcome != prober::Outcome::kFailure) return false;
  return result.reason == FailureReason::kConnect ||
         (result.reason == FailureReason::kTimeout && result.phases[prober::Phase::kResolve] &&
          !result.phases[prober::Phase::kConnect]);
}

void AddCertificates(const prober::ProbeResult& other, prober::ProbeResult& result) {
  if (!other.soonest_cert_expiry) return;
  const prober::ProbeResult& known = result.soonest_cert_expiry ? result : other;
  // One that is absent comes first, as it must: that certificate does not replace itself.
  result.cert_renewal_due = std::min(known.cert_renewal_due, other.cert_renewal_due);
  result.soonest_cert_expiry = std::min(known.soonest_cert_expiry, other.soonest_cert_expiry);
}

size_t SuccessesNeeded(config::EndpointRule rule, size_t ready) {
  if (rule == config::EndpointRule::kAll) return ready;
  return rule == config::EndpointRule::kMajority ? ready / 2 + 1 : 1;
}

RoundResult Fold(config::EndpointRule rule, std::vector<EndpointResult> endpoints,
                 size_t min_ready) {
  RoundResult round;
  prober::ProbeResult all;
  for (const auto& [address, pod, ready, result] : endpoints) {
    // Our own fault must not show as a pod that is down.
    if (result.judged())
      round.endpoints.push_back({address, pod, ready, result.success(), result.error});
    round.hung = round.hung || Hung(result);
    AddCertificates(result, all);
  }
  round.probe = Decide(rule, min_ready, endpoints);
  AddCertificates(all, round.probe);
  return round;
}

void DoubtUnreachedPod(bool long_ready, prober::ProbeResult& result) {
  if (!NeverConnected(result) || (!long_ready && !Hung(result))) return;
  result.outcome = prober::Outcome::kUnknown;
  result.error += "; it is ready and has never been reached, so a NetworkPolicy may be in the way";
}

void DoubtAbsentPods(RoundResult& round) {
  prober::ProbeResult& probe = round.probe;
  const bool too_few = probe.FailedFor(FailureReason::kNoEndpoints);
  if (!too_few && !NeverConnected(probe)) return;
  probe.outcome = prober::Outcome::kUnknown;
  probe.error = "the Kubernetes API is failing, so the pods may have moved: " + probe.error;
}

}  // namespace sloprobe::monitor
