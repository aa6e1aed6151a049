#ifndef SLOPROBE_MONITOR_DISCOVERY_LEASE_LEASE_CHECKER_H_
#define SLOPROBE_MONITOR_DISCOVERY_LEASE_LEASE_CHECKER_H_

#include <deque>
#include <list>
#include <memory>

#include "monitor/discovery/api/resource_watch.h"
#include "monitor/discovery/lease/leaders.h"

namespace sloprobe::monitor {

// Asks the API for each Lease that has gone quiet; see Leaders. It lists the one name, which needs
// no right beyond those of the watch. Use it on one thread.
class LeaseChecker {
 public:
  // Both must outlive it.
  LeaseChecker(Leaders& leaders, ApiClient& client) : leaders_(leaders), client_(client) {}

  // As ResourceWatch::Advance.
  SteadyTime Advance(SteadyTime now);

 private:
  struct Check {
    ObjectKey key;
    SteadyTime asked;
    std::unique_ptr<ApiCall> call;
  };

  void Start(const ObjectKey& key, SteadyTime now);
  void Finish(const Check& check);
  void DoubtApi();

  Leaders& leaders_;
  ApiClient& client_;
  std::deque<ObjectKey> waiting_;
  std::list<Check> running_;
  SteadyTime next_look_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_LEASE_LEASE_CHECKER_H_
