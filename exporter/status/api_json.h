#ifndef SLOPROBE_EXPORTER_STATUS_API_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_API_JSON_H_

#include <span>
#include <string>

#include "base/time.h"
#include "exporter/status/target_query.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// The bodies of /api/v1/targets and /api/v1/target, which docs/status-page.md describes.
std::string TargetPageJson(const TargetPage& page, const TargetQuery& query,
                           std::span<const monitor::SkippedTarget> skipped, WallTime now);
std::string TargetDetailJson(const monitor::TrackedTarget& tracked, WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_API_JSON_H_
