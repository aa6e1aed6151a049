#include "monitor/rounds/url_round.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "monitor/rounds/endpoint_probes.h"

namespace sloprobe::monitor {
namespace {

using config::EndpointRule;

// Where a URL leads, and what the cluster knows of that.
struct Destination {
  bool lacks_port() const {
    return service.state == ServicePods::State::kKnown && port != 0 && !service.port_listed;
  }

  bool on_pods = false;  // Or on each address, rather than by its name.
  uint16_t port = 0;
  ServicePods service;
  bool surely_a_service = false;
};

// Only for a target that is to be probed on its pods does it gather them.
Destination FindDestination(const config::Target& target, const ClusterView* cluster) {
  if (const auto& port = target.cluster().container_port) {
    return {.on_pods = true,
            .service = cluster != nullptr ? cluster->FindContainerPort(*port)
                                          : ServicePods{ServicePods::State::kUnknown}};
  }
  const bool unstated = target.endpoints == EndpointRule::kUnstated;
  Destination found = {.on_pods = !unstated && target.endpoints != EndpointRule::kService};
  if (cluster == nullptr && !found.on_pods) return found;
  const auto place = prober::DestinationOf(*target.module, target.url.Reveal());
  if (place) found.port = place->port;
  if (!place || cluster == nullptr) return found;

  found.surely_a_service = (place->host + ".").find(".svc.") != std::string::npos;
  found.service = cluster->FindServiceOnly(place->host, place->port);
  found.on_pods |= unstated && found.lacks_port();
  if (found.on_pods) found.service = cluster->FindService(place->host, place->port);
  return found;
}

// A ClusterIP refuses or drops a connection to a port that its Service does not list.
std::unique_ptr<prober::Pending> ProbeName(const RoundRequest& round, prober::ProbeRequest request,
                                           const Destination& destination, prober::Prober& prober,
                                           RoundCallback done) {
  const uint16_t unlisted_port = destination.lacks_port() ? destination.port : 0;
  const bool may_need_pods = round.target->endpoints == EndpointRule::kUnstated &&
                             destination.surely_a_service && !round.memory.has_passed &&
                             destination.service.state == ServicePods::State::kUnknown;
  return prober.Start(std::move(request), [=, done = std::move(done)](prober::ProbeResult result) {
    const bool hung = Hung(result);
    const bool unresolved = result.FailedFor(FailureReason::kDns);
    if (unlisted_port != 0 && NeverConnected(result)) {
      result.error += fmt::format(
          "; the Service does not list port {}: set `endpoints: any` to probe its pods directly",
          unlisted_port);
    } else if (may_need_pods && (unresolved || NeverConnected(result))) {
      result.outcome = prober::Outcome::kUnknown;
      result.error += "; the Kubernetes API has not yet said whether the Service has this port";
    }
    done({.probe = std::move(result), .hung = hung});
  });
}

EndpointPlan PlanForNamedPort(const ServicePod& pod, const config::ContainerPort& port,
                              prober::ProbeRequest request) {
  if (pod.port == 0) {
    return {.endpoint = {pod.addresses.front().ToString(),
                         pod.name,
                         pod.ready,
                         {.error = fmt::format("it has no port named {}", port.name)}}};
  }
  std::string url = request.target.Reveal();
  url.replace(url.find(".svc:") + 5, port.name.size(), std::to_string(pod.port));
  request.target = Secret(std::move(url));
  return PlanFor(pod, std::move(request));
}

std::unique_ptr<prober::Pending> ProbePods(const config::Target& target,
                                           const prober::ProbeRequest& request,
                                           const ServicePods& service, prober::Prober& prober,
                                           RoundCallback done) {
  const std::optional<config::ContainerPort>& named = target.cluster().container_port;
  std::vector<EndpointPlan> plans;
  plans.reserve(service.pods.size());
  for (const ServicePod& pod : service.pods) {
    plans.push_back(named ? PlanForNamedPort(pod, *named, request) : PlanFor(pod, request));
  }
  return ProbeEndpoints(std::move(plans), prober,
                        FoldAndPassOn(target.endpoints, service.stale, std::move(done)));
}

// Looks a name up, and probes all its addresses in the time that is left.
class AddressRound final : public prober::Pending {
 public:
  AddressRound(prober::ProbeRequest request, EndpointRule rule, uint16_t port,
               prober::Prober& prober, const Clock& clock, RoundCallback done)
      : request_(std::move(request)), rule_(rule), prober_(prober), done_(std::move(done)) {
    lookup_ = prober_.ListAddresses(
        request_, [this, port, &clock, start = clock.Steady()](prober::AddressList list) {
          ProbeAll(std::move(list), port, clock.Steady() - start);
        });
  }

 private:
  void ProbeAll(prober::AddressList list, uint16_t port, Duration lookup_time) {
    if (list.failure || list.addresses.empty()) {
      const bool hung = list.failure && Hung(*list.failure);
      Finish(list.failure ? RoundResult{.probe = *std::move(list.failure), .hung = hung}
                          : Fold(rule_, {}));
      return;
    }
    request_.timeout =
        std::max<Duration>(request_.timeout - lookup_time + list.own_time, Millis(1));
    std::vector<EndpointPlan> plans;
    plans.reserve(list.addresses.size());
    for (const IpAddress& address : list.addresses) {
      plans.push_back(PlanFor({"", {address}, port, true}, request_));
    }
    probes_ = ProbeEndpoints(
        std::move(plans), prober_,
        [this, lookup_time, own_time = list.own_time](std::vector<EndpointResult> endpoints) {
          RoundResult result = Fold(rule_, std::move(endpoints));
          result.probe.duration += lookup_time;
          result.probe.own_time += own_time;
          result.probe.phases.Add(prober::Phase::kResolve, lookup_time);
          Finish(std::move(result));
        });
  }

  // The callback may destroy this object.
  void Finish(RoundResult result) { std::exchange(done_, nullptr)(std::move(result)); }

  prober::ProbeRequest request_;
  const EndpointRule rule_;
  prober::Prober& prober_;
  RoundCallback done_;
  std::unique_ptr<prober::Pending> lookup_;
  std::unique_ptr<prober::Pending> probes_;
};

}  // namespace

std::unique_ptr<prober::Pending> StartUrlRound(const RoundRequest& round,
                                               prober::ProbeRequest request, prober::Prober& prober,
                                               const ClusterView* cluster, const Clock& clock,
                                               RoundCallback done) {
  const config::Target& target = *round.target;
  const Destination destination = FindDestination(target, cluster);
  if (!destination.on_pods) {
    return ProbeName(round, std::move(request), destination, prober, std::move(done));
  }
  if (destination.service.state == ServicePods::State::kUnknown) {
    done(PodsNotYetKnown());
    return nullptr;
  }
  if (destination.service.state != ServicePods::State::kNotAService) {
    return ProbePods(target, request, destination.service, prober, std::move(done));
  }
  return std::make_unique<AddressRound>(std::move(request), target.endpoints, destination.port,
                                        prober, clock, std::move(done));
}

}  // namespace sloprobe::monitor
