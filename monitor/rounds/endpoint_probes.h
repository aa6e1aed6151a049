#ifndef SLOPROBE_MONITOR_ROUNDS_ENDPOINT_PROBES_H_
#define SLOPROBE_MONITOR_ROUNDS_ENDPOINT_PROBES_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "monitor/rounds/fold.h"

namespace sloprobe::monitor {

// How to probe one pod or address. It passes if all its probes do.
struct EndpointPlan {
  struct Probe {
    prober::ProbeRequest request;
    std::function<void(prober::ProbeResult&)> amend;  // May be null.
  };

  EndpointResult endpoint;  // Its `result` stands if there are no probes.
  std::vector<Probe> probes;
};

// A plan that sends `request` to the pod, at the address that its module prefers.
EndpointPlan PlanFor(const ServicePod& pod, prober::ProbeRequest request);

using EndpointsCallback = std::function<void(std::vector<EndpointResult>)>;

// Gives `done` the verdict of a Service's pods, whose list may be `stale`.
EndpointsCallback FoldAndPassOn(config::EndpointRule rule, bool stale, RoundCallback done);

// Starts all the probes at once. If there are none, `done` runs inside this call.
[[nodiscard]] std::unique_ptr<prober::Pending> ProbeEndpoints(std::vector<EndpointPlan> plans,
                                                              prober::Prober& prober,
                                                              EndpointsCallback done);

// The result of a round that the API has not yet given its pods.
RoundResult PodsNotYetKnown();

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_ENDPOINT_PROBES_H_
