#ifndef SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_FINDER_H_

#include "base/clock.h"
#include "monitor/discovery/finder.h"
#include "monitor/discovery/workload/workload.h"

namespace sloprobe::monitor {

// Makes a target of each workload of one kind, and knows its pods.
class WorkloadFinder final : public TableFinder<Workload> {
 public:
  // `pods` and the clock must outlive it.
  WorkloadFinder(config::WorkloadKind kind, const Table<WorkloadPod>& pods, const Clock& clock);

  absl::StatusOr<Offer> OfferOf(const ObjectKey& key, const config::Annotations& annotations,
                                const Selection& selection) const override;

  // As that of ClusterView, and safe on any thread.
  WorkloadPods FindWorkload(const ObjectKey& key) const;

 private:
  const config::WorkloadKind kind_;
  const Table<WorkloadPod>& pods_;
  const Clock& clock_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WORKLOAD_WORKLOAD_FINDER_H_
