#ifndef SLOPROBE_MONITOR_ROUNDS_FOLD_H_
#define SLOPROBE_MONITOR_ROUNDS_FOLD_H_

#include <cstddef>
#include <string>
#include <vector>

#include "monitor/round.h"

namespace sloprobe::monitor {

struct EndpointResult {
  std::string address;
  std::string pod;
  bool ready = true;
  prober::ProbeResult result;
};

inline bool Hung(const prober::ProbeResult& result) {
  return result.FailedFor(FailureReason::kTimeout);
}

// A failure for want of pods or addresses that serve.
prober::ProbeResult TooFewEndpoints(std::string error);

// Whether the probe failed because nothing took its connection.
bool NeverConnected(const prober::ProbeResult& result);

// Has `result` tell of the certificates of `other` too.
void AddCertificates(const prober::ProbeResult& other, prober::ProbeResult& result);

// How many of the ready endpoints must pass.
size_t SuccessesNeeded(config::EndpointRule rule, size_t ready);

// One verdict from the ready endpoints. A success takes as long as the last probe that it needed.
// The verdict is unknown only when the endpoints that we could not judge would have decided it.
// Fewer passes than `min_ready` are a failure for want of endpoints.
RoundResult Fold(config::EndpointRule rule, std::vector<EndpointResult> endpoints,
                 size_t min_ready = 0);

// For a ready pod of a target that has never passed. A NetworkPolicy stops us, and not the kubelet
// or the API server, so a connection that times out is no verdict. Nor is one that is refused, if
// the pod is `long_ready`: the kubelet would have noticed.
void DoubtUnreachedPod(bool long_ready, prober::ProbeResult& result);

// For a round whose list of pods may be out of date: pods that are not there are no verdict.
void DoubtAbsentPods(RoundResult& round);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_FOLD_H_
