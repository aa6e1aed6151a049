#ifndef SLOPROBE_MONITOR_DISCOVERY_API_WATCH_PROBLEM_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_WATCH_PROBLEM_H_

#include <string>

namespace sloprobe::monitor {

// Why one resource cannot be followed.
struct WatchProblem {
  std::string plural;
  std::string ns;  // Empty: all.
  std::string why;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_WATCH_PROBLEM_H_
