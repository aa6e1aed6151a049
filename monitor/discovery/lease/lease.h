#ifndef SLOPROBE_MONITOR_DISCOVERY_LEASE_LEASE_H_
#define SLOPROBE_MONITOR_DISCOVERY_LEASE_LEASE_H_

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "monitor/discovery/api/json_view.h"
#include "monitor/discovery/api/resource.h"

namespace sloprobe::monitor {

// The heartbeats of nodes are most of a cluster's renewals, and no controller's.
inline constexpr Resource kLeases = {"/apis/coordination.k8s.io/v1", "leases", "Lease",
                                     "fieldSelector=metadata.namespace%21%3Dkube-node-lease"};

// How long any Lease may go without a renewal, however short its duration.
inline constexpr Duration kLeastLeasePatience = std::chrono::seconds(20);

// A Lease, timed by our own clock: a renewal is a change in what it says, whatever time it names.
struct Lease {
  // `before` is the last reading of it, or null.
  static Lease Read(JsonView object, const Lease* before, const Clock& clock);

  std::string name;
  std::string holder;
  std::string pod;         // The host name that `holder` starts with.
  std::string renew_time;  // As written.
  Duration patience{};
  SteadyTime heard;           // When it was last renewed, given up in time, or first seen.
  bool renewal_seen = false;  // Whether that was a renewal.
  std::optional<WallTime> since;
};

// What a pod of this name calls itself in a Lease.
std::string HostNameOfPod(std::string_view pod);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_LEASE_LEASE_H_
