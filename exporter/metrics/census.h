#ifndef SLOPROBE_EXPORTER_METRICS_CENSUS_H_
#define SLOPROBE_EXPORTER_METRICS_CENSUS_H_

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "base/labels.h"
#include "base/time.h"
#include "slo/directory.h"

namespace sloprobe::exporter {

// How many of a process's targets are in trouble, adopted ones included. PromQL cannot count them
// for each cluster, since it cannot tell a target's own labels from those of its cluster.
struct Census {
  // With fewer targets of its own, what they have in common may be chance.
  static constexpr size_t kEnoughForCommonLabels = 5;

  // `default_labels` stand in for the common labels of too few targets.
  static Census Take(const std::vector<slo::ListedHistory>& targets, const Labels& default_labels,
                     WallTime now);

  Labels common_labels;
  size_t active = 0;  // All but idle workloads.
  // These are by reason, and leave out what is excluded.
  std::map<std::string_view, size_t> down;
  std::map<std::string_view, size_t> failing;  // Down, or the last probe failed.
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_CENSUS_H_
