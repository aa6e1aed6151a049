#ifndef SLOPROBE_MONITOR_ROUNDS_WEBHOOK_ROUND_H_
#define SLOPROBE_MONITOR_ROUNDS_WEBHOOK_ROUND_H_

#include <memory>

#include "monitor/round.h"

namespace sloprobe::monitor {

// StartRound for the Service of a webhook: makes each of its handshakes with each of its pods, or
// with its name where they are not known. `request` has what all the probes share. `cluster` may be
// null.
[[nodiscard]] std::unique_ptr<prober::Pending> StartWebhookRound(
    const RoundRequest& round, const prober::ProbeRequest& request, prober::Prober& prober,
    const ClusterView* cluster, RoundCallback done);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_WEBHOOK_ROUND_H_
