#ifndef SLOPROBE_APP_IMPORT_REPLICAS_H_
#define SLOPROBE_APP_IMPORT_REPLICAS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "app/import/prometheus.h"
#include "slo/history.h"

namespace sloprobe::app {

struct Replicas {
  std::vector<std::vector<slo::PastProbe>> series;  // The one that covers the most time first.
  std::string note;                                 // Empty if there is only one.
};

// Orders the series of one target, so that the fullest speaks and the others fill its gaps. Series
// of different jobs or modules that contradict each other are not replicas, and are an error.
absl::StatusOr<Replicas> RankReplicas(const SamplesBySeries& all);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_REPLICAS_H_
