#ifndef SLOPROBE_MONITOR_DISCOVERY_HTTPROUTE_HTTPROUTE_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_HTTPROUTE_HTTPROUTE_FINDER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "monitor/discovery/finder.h"
#include "monitor/discovery/route_targets.h"

namespace sloprobe::monitor {

struct Gateway {
  struct Listener {
    bool operator==(const Listener&) const = default;

    std::string name;
    std::string hostname;  // Empty: any. It may be a wildcard.
    uint16_t port = 0;
    bool tls = false;
  };

  bool operator==(const Gateway&) const = default;

  std::vector<Listener> listeners;  // Those for HTTP and HTTPS.
};

struct HttpRoute {
  struct Parent {
    bool operator==(const Parent&) const = default;

    ObjectKey gateway;
    std::string listener;  // These two are empty or zero for any.
    uint16_t port = 0;
  };

  bool operator==(const HttpRoute&) const = default;

  Metadata metadata;
  std::vector<Parent> parents;
  std::vector<std::string> hostnames;
  std::vector<Route> matches;  // They lack all that a listener gives.
};

// Makes a target of each host and path of an HTTPRoute, on a listener of its Gateway.
class HttpRouteFinder final : public TableFinder<HttpRoute> {
 public:
  HttpRouteFinder();

  absl::StatusOr<Offer> OfferOf(const ObjectKey& key, const config::Annotations& annotations,
                                const Selection& selection) const override;

  ObjectTable& gateways() { return gateways_; }

 private:
  void NoteRoutesOf(const ObjectKey& gateway);
  // Fails if the route has no listener.
  absl::StatusOr<std::vector<Gateway::Listener>> ListenersOf(const HttpRoute& route) const;

  Table<Gateway> gateways_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_HTTPROUTE_HTTPROUTE_FINDER_H_
