#ifndef SLOPROBE_EXPORTER_METRICS_CENSUS_H_
#define SLOPROBE_EXPORTER_METRICS_CENSUS_H_

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "base/labels.h"
#include "base/time.h"
#include "config/config.h"
#include "slo/directory.h"

namespace sloprobe::exporter {

// How many of a process's targets are in trouble, adopted ones included. PromQL cannot count them
// for each cluster, since it cannot tell a target's own labels from those of its cluster.
struct Census {
  static Census Take(const std::vector<slo::ListedHistory>& targets, const config::Config& config,
                     WallTime now);

  // What the configuration gives to all targets. They are the same on every shard.
  Labels common_labels;
  size_t active = 0;  // All but idle workloads.
  // These are by reason, and leave out what is excluded or fails for a parent.
  std::map<std::string_view, size_t> down;
  std::map<std::string_view, size_t> failing;  // Down, or the last probe failed.
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_CENSUS_H_
