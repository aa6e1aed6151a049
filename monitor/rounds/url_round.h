#ifndef SLOPROBE_MONITOR_ROUNDS_URL_ROUND_H_
#define SLOPROBE_MONITOR_ROUNDS_URL_ROUND_H_

#include <memory>

#include "monitor/round.h"

namespace sloprobe::monitor {

// StartRound for a target with a URL: sends `request` to its name, to each pod of the Service that
// it names, or to each of its addresses. `cluster` may be null.
[[nodiscard]] std::unique_ptr<prober::Pending> StartUrlRound(
    const RoundRequest& round, prober::ProbeRequest request, prober::Prober& prober,
    const ClusterView* cluster, const Clock& clock, RoundCallback done);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_URL_ROUND_H_
