#ifndef SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_PODS_H_
#define SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_PODS_H_

#include <cstdint>
#include <memory>
#include <span>

#include "monitor/cluster_view.h"
#include "monitor/discovery/service/objects.h"

namespace sloprobe::monitor {

// The pods that serve `port` of a Service, each once and in a stable order.
ServicePods GatherPods(const Service& service,
                       std::span<const std::shared_ptr<const EndpointSlice>> slices, uint16_t port);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_PODS_H_
