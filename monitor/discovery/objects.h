#ifndef SLOPROBE_MONITOR_DISCOVERY_OBJECTS_H_
#define SLOPROBE_MONITOR_DISCOVERY_OBJECTS_H_

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/ip_address.h"
#include "base/labels.h"

// The few fields of Kubernetes objects that sloprobe keeps.
namespace sloprobe::monitor {

inline constexpr std::string_view kAnnotationPrefix = "sloprobe.io/";
inline constexpr std::string_view kPrometheusOptIn = "prometheus.io/probe";
inline constexpr std::string_view kServiceNameLabel = "kubernetes.io/service-name";

enum class Resource { kServices, kEndpointSlices };

struct ObjectKey {
  auto operator<=>(const ObjectKey&) const = default;

  std::string ns;
  std::string name;
};

struct NamedPort {
  bool operator==(const NamedPort&) const = default;

  std::string name;
  uint16_t number = 0;
  bool tcp = true;
  std::string app_protocol;
};

struct Service {
  bool operator==(const Service&) const = default;

  bool external_name = false;
  std::vector<NamedPort> ports;
  Labels annotations;  // Only those that speak to sloprobe.
  Labels labels;       // Only when there are such annotations.
};

struct EndpointSlice {
  struct Endpoint {
    std::string pod;  // Empty with no targetRef.
    IpAddress address;
    bool ready = true;
  };

  std::string service;
  std::vector<NamedPort> ports;
  std::vector<Endpoint> endpoints;
};

struct ApiObject {
  ObjectKey key;
  std::variant<Service, EndpointSlice> content;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_OBJECTS_H_
