#ifndef SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_NAME_H_
#define SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_NAME_H_

#include <optional>
#include <string>
#include <string_view>

#include "config/cluster_terms.h"

namespace sloprobe::monitor {

// What short host names mean from where sloprobe runs.
struct ClusterNames {
  std::string home_namespace = "default";
  std::string domain = "cluster.local";
};

// The cluster's domain as a pod's resolv.conf shows it, else "cluster.local".
std::string ClusterDomain(std::string_view resolv_conf);

struct ServiceName {
  config::ObjectKey key;
  // False for "web" and "web.shop", which name a Service only if there is one: "example.com" has
  // the same form.
  bool certain = false;
};

// The Service that `host` would name, if it has the form of one.
std::optional<ServiceName> ParseServiceName(std::string_view host, const ClusterNames& names);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_NAME_H_
