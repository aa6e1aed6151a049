#ifndef SLOPROBE_MONITOR_POD_DIRECTORY_H_
#define SLOPROBE_MONITOR_POD_DIRECTORY_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/ip_address.h"

namespace sloprobe::monitor {

struct Pod {
  std::string name;                  // Empty for an endpoint with no targetRef.
  std::vector<IpAddress> addresses;  // One for each family that it has; never empty.
  uint16_t port = 0;                 // The target port, or the asked one if the Service lacks it.
  bool ready = false;
};

struct ServicePods {
  enum class State {
    kNotAService,  // The host is not the name of a Service that we watch: ask DNS.
    kUnknown,      // It may be one, but the API has never answered.
    kKnown,
  };

  State state = State::kNotAService;
  bool port_listed = false;
  std::vector<Pod> pods;
};

// Knows the pods behind Kubernetes Services. Safe on any thread, and never blocks on the API.
class PodDirectory {
 public:
  virtual ~PodDirectory() = default;

  virtual ServicePods Find(std::string_view host, uint16_t port) const = 0;
  // What ends the full name of a Service, such as "cluster.local".
  virtual std::string domain() const = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_POD_DIRECTORY_H_
