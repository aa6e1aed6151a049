#ifndef SLOPROBE_EXPORTER_MAINTENANCE_DESK_H_
#define SLOPROBE_EXPORTER_MAINTENANCE_DESK_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "exporter/maintenance/window_scope.h"
#include "exporter/server/message.h"
#include "exporter/status/json_values.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

inline constexpr std::string_view kMaintenancePath = "/api/v1/maintenance";

struct DeskAnswer {
  Json json;
  bool created = false;
};

// Answers a request at or under kMaintenancePath from the windows of `registry`, and changes them
// as it asks. Whoever calls it has seen that a write is allowed. An error changes nothing.
absl::StatusOr<DeskAnswer> AnswerAtDesk(const Request& request, slo::SeriesRegistry& registry,
                                        const KnownTargets& known, WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_MAINTENANCE_DESK_H_
