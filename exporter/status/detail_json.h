#ifndef SLOPROBE_EXPORTER_STATUS_DETAIL_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_DETAIL_JSON_H_

#include "absl/status/statusor.h"
#include "exporter/status/api_json.h"
#include "exporter/status/json_values.h"

namespace sloprobe::exporter {

// A target's summary, and all that only its own page shows.
absl::StatusOr<Json> DetailJson(const StatusSources& sources, const slo::ListedHistory& listed,
                                WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_DETAIL_JSON_H_
