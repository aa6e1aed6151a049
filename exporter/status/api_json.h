#ifndef SLOPROBE_EXPORTER_STATUS_API_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_API_JSON_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "exporter/status/target_query.h"
#include "monitor/monitor.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// The bodies of /api/v1/targets and /api/v1/target, which docs/status-page.md describes. An error
// means that the store could not be read.

struct StatusSources {
  const slo::SeriesRegistry& registry;
  // The target that is probed under a name, for what only probes can tell. Null if there is none.
  std::function<std::shared_ptr<const monitor::TrackedTarget>(std::string_view)> find_probed;
};

absl::StatusOr<std::string> TargetPageJson(const StatusSources& sources, const TargetPage& page,
                                           const TargetQuery& query,
                                           std::span<const monitor::SkippedTarget> skipped,
                                           std::span<const monitor::Mistake> mistakes,
                                           WallTime now);
absl::StatusOr<std::string> TargetDetailJson(const StatusSources& sources,
                                             const slo::ListedHistory& listed, WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_API_JSON_H_
