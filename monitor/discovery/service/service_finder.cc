#include "monitor/discovery/service/service_finder.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "monitor/discovery/service/service_pods.h"
#include "monitor/discovery/service/service_target.h"

namespace sloprobe::monitor {

ServiceFinder::ServiceFinder(const Table<WorkloadPod>& pods)
    : TableFinder(config::ObjectKind::kService, kServices,
                  [](JsonView object, const Service*) { return Service::Read(object); }),
      pods_(pods),
      slices_(kEndpointSlices,
              {.read = [](JsonView slice, auto*) { return EndpointSlice::Read(slice); },
               .group = &EndpointSlice::service,
               .changed =
                   [this](const ObjectKey& key, auto* /*before*/, const EndpointSlice* after) {
                     if (after) NoteSliceChange(key.ns, *after);
                   }}) {}

absl::StatusOr<Offer> ServiceFinder::OfferOf(const ObjectKey& key,
                                             const config::Annotations& annotations,
                                             const Selection& selection) const {
  const auto service = table().Find(key);
  absl::StatusOr<config::Target> target =
      ServiceTarget(selection.config(), key, *service, annotations);
  if (target.ok() && target->cluster().container_port) {
    absl::Status found = CheckContainerPort(*target->cluster().container_port, *service);
    if (!found.ok()) return found;
  }
  return OfferOfOne(std::move(target));
}

ServicePods ServiceFinder::FindService(std::string_view host, uint16_t port) const {
  const std::optional<ServiceName> name = ParseServiceName(host, *names_.Lock());
  return name ? PodsOf(*name, port) : ServicePods();
}

ServicePods ServiceFinder::FindServiceOnly(std::string_view host, uint16_t port) const {
  const std::optional<ServiceName> name = ParseServiceName(host, *names_.Lock());
  return name ? PodsOf(*name, port, /*with_pods=*/false) : ServicePods();
}

ServicePods ServiceFinder::FindContainerPort(const config::ContainerPort& port) const {
  const Knowledge pods = pods_.KnowledgeOf(port.service.ns);
  if (pods < Knowledge::kStale) return {ServicePods::State::kUnknown};
  ServicePods found = PodsOf({port.service, true}, 0);
  if (found.state == ServicePods::State::kNotAService) return {ServicePods::State::kUnknown};
  found.stale |= pods == Knowledge::kStale;
  std::vector<ServicePod> known;
  for (ServicePod& endpoint : found.pods) {
    const auto pod = pods_.Find({port.service.ns, endpoint.name});
    if (!pod && !endpoint.ready) continue;
    if (pod && pod->spec.ports.contains(port.name)) endpoint.port = pod->spec.ports.at(port.name);
    known.push_back(std::move(endpoint));
  }
  found.pods = std::move(known);
  return found;
}

ServicePods ServiceFinder::PodsOf(const ServiceName& name, uint16_t port, bool with_pods) const {
  using State = ServicePods::State;
  const Knowledge services = table().KnowledgeOf(name.key.ns);
  if (services == Knowledge::kUnwatched) return {State::kNotAService};
  if (services == Knowledge::kUnlisted) return {State::kUnknown};

  const auto service = table().Find(name.key);
  if (!service && name.certain) return {State::kMissing, false, {}, services == Knowledge::kStale};
  if (!service || service->external_name) return {State::kNotAService};

  const Knowledge slices = slices_.KnowledgeOf(name.key.ns);
  if (slices < Knowledge::kStale) return {State::kUnknown};
  if (!with_pods) return GatherPods(*service, {}, port);
  const auto own_slices = slices_.Group(name.key);
  ServicePods found = GatherPods(*service, own_slices, port);
  found.has_slices = !own_slices.empty();
  found.stale = slices == Knowledge::kStale;
  return found;
}

// Whether a port's name is a mistake can depend on the pods.
void ServiceFinder::NoteSliceChange(const std::string& ns, const EndpointSlice& slice) {
  const ObjectKey key = {ns, slice.service};
  const auto service = table().Find(key);
  if (service && NamesContainerPort(*service, service->metadata.annotations)) NoteChange(key);
}

absl::Status ServiceFinder::CheckContainerPort(const config::ContainerPort& port,
                                               const Service& service) const {
  if (pods_.KnowledgeOf(port.service.ns) == Knowledge::kUnwatched) {
    return UnknownPort(service, port.name,
                       "; a container's port is found only where workloads are watched");
  }
  bool has_pods = false;
  for (const ServicePod& endpoint : FindContainerPort(port).pods) {
    if (endpoint.port != 0) return absl::OkStatus();
    has_pods |= pods_.Find({port.service.ns, endpoint.name}) != nullptr;
  }
  return has_pods ? UnknownPort(service, port.name, " or of its pods") : absl::OkStatus();
}

}  // namespace sloprobe::monitor
