#ifndef SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_FINDER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "base/guarded.h"
#include "monitor/cluster_view.h"
#include "monitor/discovery/finder.h"
#include "monitor/discovery/service/objects.h"
#include "monitor/discovery/service/service_name.h"

namespace sloprobe::monitor {

// Makes a target of a Service, and knows the pods behind each. Whatever the annotations say, the
// target's host is that Service.
class ServiceFinder final : public TableFinder<Service> {
 public:
  // `pods` must outlive it.
  explicit ServiceFinder(const Table<WorkloadPod>& pods);

  std::string NameOf(const ObjectKey& key) const override { return key.ToString(); }
  absl::StatusOr<Offer> OfferOf(const ObjectKey& key, const config::Annotations& annotations,
                                const Selection& selection) const override;

  ObjectTable& slices() { return slices_; }
  void SetNames(const ClusterNames& names) { *names_.Lock() = names; }

  // As those of ClusterView, and safe on any thread.
  ServicePods FindService(std::string_view host, uint16_t port) const;
  ServicePods FindServiceOnly(std::string_view host, uint16_t port) const;
  ServicePods FindContainerPort(const config::ContainerPort& port) const;
  std::string domain() const { return names_.Lock()->domain; }

 private:
  ServicePods PodsOf(const ServiceName& name, uint16_t port, bool with_pods = true) const;
  void NoteSliceChange(const std::string& ns, const EndpointSlice& slice);
  // Fails if the Service has pods, and none of them has a port of this name.
  absl::Status CheckContainerPort(const config::ContainerPort& port, const Service& service) const;

  const Table<WorkloadPod>& pods_;
  Table<EndpointSlice> slices_;
  Guarded<ClusterNames> names_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_FINDER_H_
