#ifndef SLOPROBE_MONITOR_DISCOVERY_INGRESS_INGRESS_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_INGRESS_INGRESS_FINDER_H_

#include <vector>

#include "monitor/discovery/finder.h"
#include "monitor/discovery/route_targets.h"

namespace sloprobe::monitor {

struct Ingress {
  bool operator==(const Ingress&) const = default;

  Metadata metadata;
  std::vector<Route> routes;
};

// Makes a target of each host and path of an Ingress.
class IngressFinder final : public TableFinder<Ingress> {
 public:
  IngressFinder();

  absl::StatusOr<Offer> OfferOf(const ObjectKey& key, const config::Annotations& annotations,
                                const Selection& selection) const override;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_INGRESS_INGRESS_FINDER_H_
