#ifndef SLOPROBE_MONITOR_DISCOVERY_SERVICE_OBJECTS_H_
#define SLOPROBE_MONITOR_DISCOVERY_SERVICE_OBJECTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ip_address.h"
#include "monitor/discovery/api/metadata.h"
#include "monitor/discovery/api/resource.h"

// The few fields of Services and EndpointSlices that sloprobe keeps.
namespace sloprobe::monitor {

inline constexpr Resource kServices = {"/api/v1", "services", "Service"};
inline constexpr Resource kEndpointSlices = {"/apis/discovery.k8s.io/v1", "endpointslices",
                                             "EndpointSlice",
                                             "labelSelector=kubernetes.io%2Fservice-name"};

struct NamedPort {
  bool operator==(const NamedPort&) const = default;

  std::string name;
  uint16_t number = 0;
  bool tcp = true;
  std::string app_protocol;
  bool remapped = false;  // Its pods serve it on another port, or may.
};

struct Service {
  // Absent if its name could not be part of a host's.
  static std::optional<Service> Read(JsonView object);
  bool operator==(const Service&) const = default;

  Metadata metadata;
  bool external_name = false;
  bool headless = false;
  std::vector<NamedPort> ports;
};

struct EndpointSlice {
  struct Endpoint {
    std::string pod;  // Empty with no targetRef.
    IpAddress address;
    bool ready = true;
  };

  static EndpointSlice Read(JsonView object);

  std::string service;
  std::vector<NamedPort> ports;
  std::vector<Endpoint> endpoints;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_SERVICE_OBJECTS_H_
