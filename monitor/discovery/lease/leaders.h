#ifndef SLOPROBE_MONITOR_DISCOVERY_LEASE_LEADERS_H_
#define SLOPROBE_MONITOR_DISCOVERY_LEASE_LEADERS_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/guarded.h"
#include "monitor/cluster_view.h"
#include "monitor/discovery/api/table.h"
#include "monitor/discovery/lease/lease.h"

namespace sloprobe::monitor {

// Says whether the Leases that targets ask about have leaders. Safe on any thread.
//
// Silence on a watch proves nothing: the API may hang, and then no leader can renew either. So from
// half-way through a Lease's patience, a LeaseChecker asks the API for it every few seconds. It is
// lost only once such a check finds it unrenewed at the end of its patience, and a check that gets
// no answer starts that time again.
class Leaders {
 public:
  static constexpr Duration kCheckInterval = std::chrono::seconds(3);

  // The clock must outlive it.
  explicit Leaders(const Clock& clock);

  ObjectTable& table() { return table_; }

  // As those of ClusterView.
  Leadership FindLeader(const ObjectKey& key, Duration interval) const;
  std::vector<ObjectKey> FindLeasesHeldBy(const std::string& ns,
                                          std::span<const std::string> pods) const;

  // The rest is for the LeaseChecker.

  struct DueChecks {
    std::vector<ObjectKey> keys;
    SteadyTime next = SteadyTime::max();  // When the first of the others will be due.
  };
  DueChecks FindDueChecks();
  // The table has the answer to a check that began at `asked`.
  void NoteAnswer(const ObjectKey& key, SteadyTime asked);
  // A check of this Lease got no answer. With no key, the API as a whole is in doubt.
  void NoteSilence(const std::optional<ObjectKey>& key);

 private:
  struct Followed {
    // Takes in what the table has, which may be null.
    void CatchUp(const Lease* lease);
    SteadyTime deadline() const { return std::max(heard, watched_since) + patience; }

    SteadyTime wanted_until;
    SteadyTime watched_since;  // The API has answered every check since.
    SteadyTime heard;
    Duration patience = kLeastLeasePatience;
    std::optional<SteadyTime> checked;  // When the last check began or failed.
    bool in_doubt = false;              // It failed.
    bool lost = false;
  };

  const Clock& clock_;
  Table<Lease> table_;
  mutable Guarded<std::map<ObjectKey, Followed>> followed_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_LEASE_LEADERS_H_
