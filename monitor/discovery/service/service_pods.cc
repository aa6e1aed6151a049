#include "monitor/discovery/service/service_pods.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

namespace sloprobe::monitor {
namespace {

// TCP wins where a number is listed for two protocols.
const NamedPort* ListedPort(const Service& service, uint16_t number) {
  const NamedPort* listed = nullptr;
  for (const NamedPort& port : service.ports) {
    if (port.number == number && (listed == nullptr || port.tcp)) listed = &port;
  }
  return listed;
}

// A slice lists target ports under the names of the Service's ports. A named targetPort may differ
// from slice to slice, or be missing from pods that then get none of that port's traffic.
std::optional<uint16_t> TargetPort(const EndpointSlice& slice, const NamedPort& listed) {
  const auto found = std::ranges::find(slice.ports, listed.name, &NamedPort::name);
  if (found == slice.ports.end()) return std::nullopt;
  return found->number;
}

// A pod appears once for each address family, and twice while it moves between slices or is
// replaced under its old name. Clients reach it where it is ready.
void MergeEndpoint(const EndpointSlice::Endpoint& endpoint, uint16_t port, ServicePod& pod) {
  if (pod.addresses.empty() || (endpoint.ready && !pod.ready)) {
    pod = {endpoint.pod, {endpoint.address}, port, endpoint.ready};
  } else if (endpoint.ready == pod.ready && pod.addresses.size() == 1 &&
             endpoint.address.is_v4() != pod.addresses.front().is_v4()) {
    pod.addresses.push_back(endpoint.address);
    std::ranges::sort(pod.addresses);
  }
}

}  // namespace

ServicePods GatherPods(const Service& service,
                       std::span<const std::shared_ptr<const EndpointSlice>> slices,
                       uint16_t port) {
  const NamedPort* listed = ListedPort(service, port);
  std::map<std::pair<std::string_view, IpAddress>, ServicePod> pods;
  for (const auto& slice : slices) {
    const std::optional<uint16_t> target_port = listed ? TargetPort(*slice, *listed) : port;
    if (!target_port) continue;
    for (const EndpointSlice::Endpoint& endpoint : slice->endpoints) {
      const IpAddress nameless = endpoint.pod.empty() ? endpoint.address : IpAddress();
      MergeEndpoint(endpoint, *target_port, pods[{endpoint.pod, nameless}]);
    }
  }

  ServicePods found{.state = ServicePods::State::kKnown, .port_listed = listed != nullptr};
  found.pods.reserve(pods.size());
  for (auto& [identity, pod] : pods) found.pods.push_back(std::move(pod));
  return found;
}

}  // namespace sloprobe::monitor
