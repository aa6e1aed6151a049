#include "monitor/discovery/service/service_target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "config/address.h"
#include "config/target_rules.h"
#include "monitor/discovery/request_annotations.h"

namespace sloprobe::monitor {
namespace {

absl::StatusOr<NamedPort> UsualPort(const Service& service) {
  for (const std::string_view name : {"http", "https"}) {
    const auto named = std::ranges::find(service.ports, name, &NamedPort::name);
    if (named != service.ports.end()) return *named;
  }
  const auto first = std::ranges::find_if(service.ports, &NamedPort::tcp);
  if (first != service.ports.end()) return *first;
  return Invalid("the Service lists no TCP port; give a number in sloprobe.io/port");
}

// A port need not be one that the Service lists: its pods may still serve it. If only they can tell
// its number, that is zero.
absl::StatusOr<NamedPort> AnnotatedPort(const Service& service,
                                        const config::Annotations& annotations) {
  const std::string text = config::AnnotationValue(annotations, "port");
  if (text.empty()) return UsualPort(service);
  const std::optional<int64_t> number = ParseInteger(text);
  for (const NamedPort& port : service.ports) {
    if (port.name == text || port.number == number) return port;
  }
  if (number >= 1 && number <= 65535) return NamedPort{.number = static_cast<uint16_t>(*number)};
  if (config::IsDnsLabel(text) && std::ranges::any_of(text, absl::ascii_isalpha)) {
    return NamedPort{.name = text};
  }
  return UnknownPort(service, text);
}

// Fills in the URL, and gives whether only the pods can be probed for it.
absl::StatusOr<bool> Locate(const config::ObjectKey& key, const Service& service,
                            const config::Annotations& annotations,
                            config::DiscoveredTarget& found) {
  Address address = {.host = fmt::format("{}.{}.svc", key.name, key.ns)};
  if (config::ProberName(*found.module) == "icmp") {
    found.url = UrlFor(*found.module, address);
    return false;
  }
  const absl::StatusOr<NamedPort> port = AnnotatedPort(service, annotations);
  if (!port.ok()) return port.status();
  const absl::StatusOr<std::optional<bool>> tls = AnnotatedTls(annotations);
  if (!tls.ok()) return tls.status();
  const absl::StatusOr<std::string> path = AnnotatedPath(annotations);
  if (!path.ok()) return path.status();

  address.tls =
      tls->value_or(port->number == 443 || port->name == "https" || port->app_protocol == "https");
  address.path = *path;
  address.port = std::to_string(std::max<int>(port->number, 1));
  const absl::Status valid =
      config::CheckTargetAddress(UrlFor(*found.module, address), *found.module);
  if (!valid.ok()) return Invalid("url: {}", Message(valid));
  if (port->number == 0) {
    address.port = port->name;
    found.cluster.container_port = {key, port->name};
  }
  found.url = UrlFor(*found.module, address);
  // The name of a headless Service leads straight to its pods, where nothing maps a port.
  return port->number == 0 || (service.headless && port->remapped);
}

}  // namespace

absl::StatusOr<config::Target> ServiceTarget(const config::Config& config,
                                             const config::ObjectKey& key, const Service& service,
                                             const config::Annotations& annotations) {
  if (service.external_name) {
    return Invalid(
        "an ExternalName Service can point anywhere, so no annotation may probe it; "
        "list it under `targets`");
  }
  absl::Status names =
      config::CheckAnnotationNames(annotations, {"port", "path", "scheme", "module"});
  if (!names.ok()) return names;
  const auto module = config::ListedModule(config, config::AnnotationValue(annotations, "module"));
  if (!module.ok()) return module.status();

  config::DiscoveredTarget found = {
      .ns = key.ns,
      .name = key.ToString(),
      .module = *module,
      .labels = {{"target_namespace", key.ns}, {"target_service", key.name}}};
  const absl::StatusOr<bool> needs_pods = Locate(key, service, annotations, found);
  if (!needs_pods.ok()) return needs_pods.status();
  absl::StatusOr<config::Target> target =
      config::MakeDiscoveredTarget(config, std::move(found), annotations);
  using Rule = config::EndpointRule;
  if (target.ok() && *needs_pods &&
      (target->endpoints == Rule::kUnstated || target->endpoints == Rule::kService)) {
    target->endpoints = Rule::kAny;
  }
  return target;
}

bool NamesContainerPort(const Service& service, const config::Annotations& annotations) {
  if (!annotations.contains("port")) return false;
  const absl::StatusOr<NamedPort> port = AnnotatedPort(service, annotations);
  return port.ok() && port->number == 0;
}

absl::Status UnknownPort(const Service& service, std::string_view port, std::string_view more) {
  std::vector<std::string> known;
  known.reserve(service.ports.size());
  for (const NamedPort& listed : service.ports) {
    known.push_back(listed.name.empty() ? std::to_string(listed.number) : listed.name);
  }
  return Invalid(
      "sloprobe.io/port: {} is neither a number from 1 to 65535 nor a port of the Service ({}){}",
      Quote(port), fmt::join(known, ", "), more);
}

}  // namespace sloprobe::monitor
