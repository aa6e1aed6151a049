#include "monitor/rounds/webhook_round.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "monitor/rounds/endpoint_probes.h"

namespace sloprobe::monitor {
namespace {

// Many webhooks issue their own certificates, as cert-manager's does for a week, and renew them
// with a third of that left. One that has only a sixth left is overdue.
constexpr Millis kLongestSelfRenewingLife = std::chrono::days(45);

// Gives a result the API server's point of view.
struct HandshakeJudge {
  void operator()(prober::ProbeResult& result) const {
    if (unreadable_bundle) {
      result = {.outcome = prober::Outcome::kFailure,
                .reason = FailureReason::kTls,
                .error = "its caBundle holds no certificate"};
    }
    if (!result.success()) result.error += fmt::format(" (for {})", required_by);
    std::optional<WallTime>& expiry = result.soonest_cert_expiry;
    if (!verifies) expiry.reset();
    if (!expiry || !result.tls) return;
    // A bundle in rotation has an old root beside the one that counts.
    expiry = std::min(*expiry, result.tls->chain_expiry.value_or(bundle_expiry.value_or(*expiry)));
    const Millis life = result.tls->leaf_expiry - result.tls->leaf_start;
    if (expiry == result.tls->leaf_expiry && life <= kLongestSelfRenewingLife) {
      result.cert_renewal_due = *expiry - life / 6;
    }
  }

  std::string required_by;
  bool verifies;
  bool unreadable_bundle;
  std::optional<WallTime> bundle_expiry;
};

EndpointPlan::Probe HandshakeProbe(const config::Handshake& handshake, const std::string& host,
                                   prober::ProbeRequest request) {
  auto module = std::make_shared<config::Module>(*request.module);
  std::get<config::TcpProbe>(module->probe).dialogue.tls_config = {
      .insecure_skip_verify = !handshake.verifies, .ca = {Secret(handshake.ca_bundle)}};
  request.module = std::move(module);
  request.target = Secret(fmt::format("{}:{}", host, handshake.port));
  return {std::move(request),
          HandshakeJudge{handshake.required_by, handshake.verifies,
                         !handshake.ca_bundle.empty() && !handshake.bundle_expiry,
                         handshake.bundle_expiry}};
}

struct PodPlans {
  std::vector<EndpointPlan> plans;
  bool stale = false;
};

// Absent if the API does not tell which pods serve every port.
std::optional<PodPlans> PlanForPods(const config::Target& target, const std::string& host,
                                    const prober::ProbeRequest& request,
                                    const ClusterView& cluster) {
  PodPlans found;
  std::map<std::pair<std::string, IpAddress>, size_t> positions;
  for (const config::Handshake& handshake : target.cluster().handshakes) {
    const ServicePods service = cluster.FindService(host, handshake.port);
    const bool missing = service.state == ServicePods::State::kMissing;
    if (!missing && !(service.port_listed && service.has_slices)) return std::nullopt;
    found.stale = service.stale;
    const EndpointPlan::Probe probe = HandshakeProbe(handshake, host, request);
    for (const ServicePod& pod : service.pods) {
      EndpointPlan plan = PlanFor(pod, probe.request);
      plan.probes.front().amend = probe.amend;
      const auto [position, is_new] =
          positions.try_emplace({pod.name, pod.addresses.front()}, found.plans.size());
      if (is_new) {
        found.plans.push_back(std::move(plan));
      } else {
        found.plans[position->second].probes.push_back(std::move(plan.probes.front()));
      }
    }
  }
  return found;
}

}  // namespace

std::unique_ptr<prober::Pending> StartWebhookRound(const RoundRequest& round,
                                                   const prober::ProbeRequest& request,
                                                   prober::Prober& prober,
                                                   const ClusterView* cluster, RoundCallback done) {
  const config::Target& target = *round.target;
  const std::string host = prober::DestinationOf(*target.module, target.url.Reveal())->host;
  const bool by_pods = cluster != nullptr && target.endpoints != config::EndpointRule::kService;
  if (auto pods = by_pods ? PlanForPods(target, host, request, *cluster) : std::nullopt) {
    return ProbeEndpoints(std::move(pods->plans), prober,
                          [has_passed = round.memory.has_passed,
                           fold = FoldAndPassOn(target.endpoints, pods->stale, std::move(done))](
                              std::vector<EndpointResult> endpoints) {
                            for (EndpointResult& pod : endpoints) {
                              if (!has_passed && pod.ready)
                                DoubtUnreachedPod(/*long_ready=*/false, pod.result);
                            }
                            fold(std::move(endpoints));
                          });
  }

  std::vector<EndpointPlan> by_name(1);
  for (const config::Handshake& handshake : target.cluster().handshakes) {
    by_name.front().probes.push_back(HandshakeProbe(handshake, host, request));
  }
  return ProbeEndpoints(std::move(by_name), prober,
                        [done = std::move(done)](std::vector<EndpointResult> results) {
                          const bool hung = Hung(results.front().result);
                          done({.probe = std::move(results.front().result), .hung = hung});
                        });
}

}  // namespace sloprobe::monitor
