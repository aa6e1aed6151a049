#ifndef SLOPROBE_MONITOR_DISCOVERY_ROUTE_TARGETS_H_
#define SLOPROBE_MONITOR_DISCOVERY_ROUTE_TARGETS_H_

#include <string>
#include <string_view>
#include <vector>

#include "monitor/discovery/finder.h"
#include "monitor/discovery/request_annotations.h"

// What Ingresses and HTTPRoutes share.
namespace sloprobe::monitor {

inline constexpr const char* kPathIsPattern =
    "its path is a pattern; name one to probe in sloprobe.io/path";

// One host and path that an object routes.
struct Route {
  bool operator==(const Route&) const = default;

  std::string host;
  uint16_t port = 0;  // Zero: the scheme's own.
  bool tls = false;
  std::string path;
  std::string why_unprobeable;  // Empty unless the object says more than a plain request can meet.
};

// A target for each route that names one host and one path, and a reason for each of the others.
// Their hosts are the tenant's choice, so the guards of /probe bind them.
absl::StatusOr<Offer> OfferRoutes(const Finder& finder, const ObjectKey& key,
                                  const std::vector<Route>& routes,
                                  const config::Annotations& annotations,
                                  const config::Config& config);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_ROUTE_TARGETS_H_
