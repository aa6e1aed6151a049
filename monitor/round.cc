#include "monitor/round.h"

#include <utility>

#include "monitor/rounds/leader.h"
#include "monitor/rounds/url_round.h"
#include "monitor/rounds/webhook_round.h"
#include "monitor/rounds/workload_round.h"

namespace sloprobe::monitor {
namespace {

// An annotation may have only its own Service probed, so no redirect may lead away from that.
std::shared_ptr<const config::HostRules> OwnServiceOnly(const config::Target& target,
                                                        const ClusterView* cluster) {
  static const config::HostList kDenied = config::CloudMetadataHosts();
  std::string host;
  if (const auto& port = target.cluster().container_port) {
    host = port->service.name + "." + port->service.ns + ".svc";
  } else if (const auto destination = prober::DestinationOf(*target.module, target.url.Reveal())) {
    host = destination->host;
  }
  config::HostRules rules{.allow = {.names = {host}}, .deny = kDenied};
  if (cluster != nullptr) rules.allow.names.push_back(host + "." + cluster->domain());
  return std::make_shared<const config::HostRules>(std::move(rules));
}

// Null if its probes may go anywhere.
std::shared_ptr<const config::HostRules> RulesFor(const config::Target& target,
                                                  const RoundDependencies& dependencies) {
  static const auto kAllButCloudMetadata = std::make_shared<const config::HostRules>();
  if (target.cluster().workload) return kAllButCloudMetadata;
  if (target.source == config::TargetSource::kAdopted || target.cluster().tenant_chose_host) {
    return dependencies.guards;
  }
  if (target.source != config::TargetSource::kKubernetes) return nullptr;
  return OwnServiceOnly(target, dependencies.cluster.get());
}

}  // namespace

std::unique_ptr<prober::Pending> StartRound(const RoundRequest& round, prober::Prober& prober,
                                            const RoundDependencies& dependencies,
                                            const Clock& clock, RoundCallback done) {
  const config::Target& target = *round.target;
  const config::ClusterTerms& terms = target.cluster();
  const ClusterView* cluster = dependencies.cluster.get();
  prober::ProbeRequest request{.target = target.url,
                               .module = target.module,
                               .timeout = target.timeout,
                               .lane = round.lane,
                               .hostname = target.hostname,
                               .rules = RulesFor(target, dependencies),
                               .detailed = round.detailed};
  if (target.policy->latency) request.latency_threshold = target.policy->latency->threshold;

  if (cluster != nullptr && (terms.lease || terms.finds_lease)) {
    done = [round, cluster = dependencies.cluster, &clock,
            done = std::move(done)](RoundResult result) {
      JudgeLeader(round, *cluster, clock.Now(), result);
      done(std::move(result));
    };
  }
  if (terms.workload) {
    return StartWorkloadRound(round, request, prober, cluster, clock.Now(), std::move(done));
  }
  if (!terms.handshakes.empty()) {
    return StartWebhookRound(round, request, prober, cluster, std::move(done));
  }
  return StartUrlRound(round, std::move(request), prober, cluster, clock, std::move(done));
}

}  // namespace sloprobe::monitor
