#include "monitor/rounds/leader.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"

namespace sloprobe::monitor {
namespace {

// Of the Lease that the pods last held and those that they hold now, the first that is being
// renewed. So a release that renames its Lease loses no leader. One that is deleted is forgotten.
std::optional<Leadership> FindOwnLeader(const RoundRequest& round, const ClusterView& cluster,
                                        const std::vector<EndpointStatus>& endpoints) {
  std::vector<std::string> pods;
  pods.reserve(endpoints.size());
  for (const EndpointStatus& endpoint : endpoints) pods.push_back(endpoint.pod);
  const config::WorkloadKey& workload = *round.target->cluster().workload;
  std::vector<ObjectKey> leases = cluster.FindLeasesHeldBy(workload.object.ns, pods);
  // The name of such a pod is that of its twin in any other namespace.
  if (workload.kind == config::WorkloadKind::kStatefulSet) {
    std::erase_if(leases, [&](const ObjectKey& lease) { return lease.ns != workload.object.ns; });
  }
  if (const auto last = config::ParseLeaseKey(round.memory.lease, ""); last.ok()) {
    leases.insert(leases.begin(), *last);
  }

  std::optional<Leadership> best;
  for (const ObjectKey& lease : leases) {
    Leadership leader = cluster.FindLeader(lease, round.target->interval);
    if (leader.state == Leadership::State::kLeading) return leader;
    if (leader.missing) continue;
    if (!best || (best->state == Leadership::State::kLost && leader.state != best->state)) {
      best = std::move(leader);
    }
  }
  return best;
}

// Whether a Lease that has run out deserves more time.
bool IsStillElecting(const RoundRequest& round, const RoundResult& result, WallTime now) {
  const Leadership& leader = *result.leader;
  // Pods that come from zero have as long to take it as after a handover.
  const std::optional<WallTime>& idle_until = round.memory.idle_until;
  if (idle_until && now - *idle_until < leader.patience) return true;
  // Many controllers exit without giving up their Lease. A follower then waits out its duration and
  // a few polls, so a Lease that we found by ourselves gets twice the patience.
  const bool holder_has_gone =
      !leader.holder.empty() &&
      std::ranges::none_of(result.endpoints, [&](const EndpointStatus& pod) {
        return pod.pod.starts_with(leader.pod);
      });
  return round.target->cluster().finds_lease && holder_has_gone && !round.memory.down &&
         leader.silence < 2 * leader.patience;
}

std::string WhyNoLeader(const Leadership& leader, bool was_found) {
  if (leader.missing) return fmt::format("the Lease {} does not exist", leader.lease.ToString());
  return fmt::format(
      "nobody has renewed the Lease {} for over {}; {}{}", leader.lease.ToString(),
      FormatDuration(leader.patience),
      leader.holder.empty() ? "it was given up" : "its last holder was " + Quote(leader.holder),
      was_found ? ". If it is no longer in use, delete it or set sloprobe.io/lease to none" : "");
}

}  // namespace

void JudgeLeader(const RoundRequest& round, const ClusterView& cluster, WallTime now,
                 RoundResult& result) {
  using State = Leadership::State;
  if (result.idle) return;
  const std::optional<ObjectKey>& named = round.target->cluster().lease;
  result.leader = named ? cluster.FindLeader(*named, round.target->interval)
                        : FindOwnLeader(round, cluster, result.endpoints);
  if (!result.leader) return;

  Leadership& leader = *result.leader;
  if (leader.state == State::kLost && IsStillElecting(round, result, now)) {
    leader.state = State::kAwaited;
  }

  prober::ProbeResult& probe = result.probe;
  if (probe.outcome == prober::Outcome::kFailure) return;
  if (leader.state == State::kLost) {
    probe.outcome = prober::Outcome::kFailure;
    probe.reason = FailureReason::kNoLeader;
    probe.error = WhyNoLeader(leader, !named);
    probe.shortage.reset();
  } else if (leader.state == State::kAwaited && round.memory.down && probe.success()) {
    // Only a leader ends the outage, and a restart of sloprobe must not.
    probe.outcome = prober::Outcome::kUnknown;
    probe.error =
        fmt::format("no renewal of the Lease {} has been seen yet", leader.lease.ToString());
  }
}

}  // namespace sloprobe::monitor
