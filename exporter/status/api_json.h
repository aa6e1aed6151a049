#ifndef SLOPROBE_EXPORTER_STATUS_API_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_API_JSON_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "exporter/status/notices.h"
#include "exporter/status/target_page.h"
#include "monitor/monitor.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// The bodies of /api/v1/targets and /api/v1/target, which docs/api.md describes. An error means
// that the store could not be read.

struct StatusSources {
  const slo::SeriesRegistry& registry;
  // The target that is probed under a name, for what only probes can tell. Null if there is none.
  std::function<std::shared_ptr<const monitor::TrackedTarget>(std::string_view)> find_probed;
  std::vector<monitor::SkippedTarget> skipped;
  std::vector<monitor::Mistake> mistakes;
  std::vector<Notice> notices;
};

absl::StatusOr<std::string> TargetPageJson(const StatusSources& sources, const TargetPage& page,
                                           const TargetQuery& query, WallTime now);
absl::StatusOr<std::string> TargetDetailJson(const StatusSources& sources,
                                             const slo::ListedHistory& listed, WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_API_JSON_H_
