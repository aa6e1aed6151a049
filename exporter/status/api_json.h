#ifndef SLOPROBE_EXPORTER_STATUS_API_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_API_JSON_H_

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "exporter/status/json_values.h"
#include "exporter/status/target_page.h"
#include "monitor/monitor.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// The parts of /api/v1/targets, which docs/api.md describes. An error means
// that the store could not be read.

struct StatusSources {
  const slo::SeriesRegistry& registry;
  // The target that is probed under a name, for what only probes can tell. Null if there is none.
  std::function<std::shared_ptr<const monitor::TrackedTarget>(std::string_view)> find_probed;
  std::vector<monitor::SkippedTarget> skipped;
  std::vector<monitor::Mistake> mistakes;
};

// All of a page of the list but its rows, its limit and its cursor.
Json ListHeadJson(const TargetPage& page, std::span<const monitor::SkippedTarget> skipped,
                  std::span<const monitor::Mistake> mistakes);

absl::StatusOr<Json> RowsJson(const StatusSources& sources,
                              std::span<const slo::ListedHistory> targets, size_t days,
                              WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_API_JSON_H_
