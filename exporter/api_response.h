#ifndef SLOPROBE_EXPORTER_API_RESPONSE_H_
#define SLOPROBE_EXPORTER_API_RESPONSE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "exporter/server/message.h"
#include "exporter/status/json_values.h"
#include "slo/replicas/copies.h"

namespace sloprobe::exporter {

// With the headers that keep a browser from caching it, or from running anything but the page's
// own.
Response PageResponse(std::string_view content_type, std::string body);
Response JsonResponse(const Json& json);
Response BytesResponse(std::string bytes);

// Has the header Sloprobe-Missing name what is missing, and Sloprobe-Incomplete say if a shard is.
Response WithAbsences(Response response, const slo::Absences& absences);
// The same, and `missing` and `complete` in the body.
Response JsonResponse(Json json, const slo::Absences& absences);
slo::Absences AbsencesIn(const Response& response);

// Whether the parameter `scope` is "fleet" rather than "local". Absent if it is not given.
absl::StatusOr<std::optional<bool>> AsksForFleet(const Request& request);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_API_RESPONSE_H_
