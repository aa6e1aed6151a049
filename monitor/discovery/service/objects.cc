#include "monitor/discovery/service/objects.h"

namespace sloprobe::monitor {
namespace {

std::vector<NamedPort> ReadPorts(JsonView list) {
  std::vector<NamedPort> ports;
  for (const JsonView port : list.Items()) {
    const uint16_t number = port["port"].Port();
    if (number == 0) continue;
    const std::string protocol = port["protocol"].Text();
    ports.push_back({.name = port["name"].Text(),
                     .number = number,
                     .tcp = protocol.empty() || protocol == "TCP",
                     .app_protocol = port["appProtocol"].Text(),
                     .remapped = port["targetPort"] && port["targetPort"].Port() != number});
  }
  return ports;
}

// With publishNotReadyAddresses every endpoint is `ready`, and only the others tell the truth.
bool IsServing(JsonView conditions) {
  return conditions["ready"].Flag(true) && conditions["serving"].Flag(true) &&
         !conditions["terminating"].Flag();
}

}  // namespace

std::optional<Service> Service::Read(JsonView object) {
  if (!config::IsDnsLabel(object["metadata"]["name"].Text())) return std::nullopt;
  const JsonView spec = object["spec"];
  return Service{.metadata = Metadata::Read(object["metadata"]),
                 .external_name = spec["type"].Text() == "ExternalName",
                 .headless = spec["clusterIP"].Text() == "None",
                 .ports = ReadPorts(spec["ports"])};
}

EndpointSlice EndpointSlice::Read(JsonView object) {
  EndpointSlice slice{.service = object["metadata"]["labels"]["kubernetes.io/service-name"].Text(),
                      .ports = ReadPorts(object["ports"])};
  for (const JsonView endpoint : object["endpoints"].Items()) {
    // As in kube-proxy: only the first address counts, and names do not.
    const std::vector<std::string> addresses = endpoint["addresses"].Texts();
    const auto address = addresses.empty() ? std::nullopt : IpAddress::Parse(addresses.front());
    if (!address) continue;
    slice.endpoints.push_back(
        {endpoint["targetRef"]["name"].Text(), *address, IsServing(endpoint["conditions"])});
  }
  return slice;
}

}  // namespace sloprobe::monitor
