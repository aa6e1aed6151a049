#ifndef SLOPROBE_MONITOR_FOLD_H_
#define SLOPROBE_MONITOR_FOLD_H_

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
  return result.outcome == prober::Outcome::kFailure && result.reason == FailureReason::kTimeout;
}

// One verdict from the ready endpoints. A success takes as long as the last probe that it needed.
// The verdict is unknown only when the endpoints that we could not judge would have decided it.
RoundResult Fold(config::EndpointRule rule, std::vector<EndpointResult> endpoints);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_FOLD_H_
