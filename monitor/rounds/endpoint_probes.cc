#include "monitor/rounds/endpoint_probes.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "config/target_rules.h"

namespace sloprobe::monitor {
namespace {

// A failure says most about an endpoint, then a probe with no verdict, then the slowest success.
void KeepWorse(prober::ProbeResult& kept, prober::ProbeResult other) {
  const auto badness = [](const prober::ProbeResult& result) {
    return std::tuple(result.outcome == prober::Outcome::kFailure, !result.success(),
                      result.charged());
  };
  if (badness(other) > badness(kept)) std::swap(kept, other);
  AddCertificates(other, kept);
}

class EndpointProbes final : public prober::Pending {
 public:
  EndpointProbes(std::vector<EndpointPlan> plans, prober::Prober& prober, EndpointsCallback done)
      : answered_(plans.size()), done_(std::move(done)) {
    endpoints_.reserve(plans.size());
    for (EndpointPlan& plan : plans) {
      const size_t index = endpoints_.size();
      endpoints_.push_back(std::move(plan.endpoint));
      for (auto& [request, amend] : plan.probes) {
        probes_.push_back(prober.Start(std::move(request), [this, index, amend = std::move(amend)](
                                                               prober::ProbeResult result) {
          if (amend) amend(result);
          Take(index, std::move(result));
        }));
      }
    }
    if (probes_.empty()) Finish();
  }

 private:
  void Take(size_t index, prober::ProbeResult result) {
    if (answered_[index]) {
      KeepWorse(endpoints_[index].result, std::move(result));
    } else {
      endpoints_[index].result = std::move(result);
      answered_[index] = true;
    }
    if (++finished_ == probes_.size()) Finish();
  }

  // The callback may destroy this object.
  void Finish() { std::exchange(done_, nullptr)(std::move(endpoints_)); }

  std::vector<EndpointResult> endpoints_;
  std::vector<bool> answered_;
  size_t finished_ = 0;
  EndpointsCallback done_;
  std::vector<std::unique_ptr<prober::Pending>> probes_;
};

}  // namespace

EndpointPlan PlanFor(const ServicePod& pod, prober::ProbeRequest request) {
  const bool prefer_ip6 = config::AddressChoiceOf(*request.module).prefer_ip6;
  const auto preferred = std::ranges::find(pod.addresses, !prefer_ip6, &IpAddress::is_v4);
  const IpAddress address = preferred == pod.addresses.end() ? pod.addresses.front() : *preferred;
  request.pinned = {address, pod.port};
  EndpointPlan plan = {.endpoint = {address.ToString(), pod.name, pod.ready}};
  plan.probes.push_back({std::move(request)});
  return plan;
}

EndpointsCallback FoldAndPassOn(config::EndpointRule rule, bool stale, RoundCallback done) {
  return [rule, stale, done = std::move(done)](std::vector<EndpointResult> endpoints) {
    RoundResult result = Fold(rule, std::move(endpoints));
    if (stale) DoubtAbsentPods(result);
    done(std::move(result));
  };
}

std::unique_ptr<prober::Pending> ProbeEndpoints(std::vector<EndpointPlan> plans,
                                                prober::Prober& prober, EndpointsCallback done) {
  return std::make_unique<EndpointProbes>(std::move(plans), prober, std::move(done));
}

RoundResult PodsNotYetKnown() {
  return {.probe = {.outcome = prober::Outcome::kUnknown,
                    .error = "the Kubernetes API has not yet said which pods there are"}};
}

}  // namespace sloprobe::monitor
