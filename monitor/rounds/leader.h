#ifndef SLOPROBE_MONITOR_ROUNDS_LEADER_H_
#define SLOPROBE_MONITOR_ROUNDS_LEADER_H_

#include "monitor/round.h"

namespace sloprobe::monitor {

// Adds the target's Lease to the result of its probes, and fails it if nobody leads.
void JudgeLeader(const RoundRequest& round, const ClusterView& cluster, WallTime now,
                 RoundResult& result);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ROUNDS_LEADER_H_
