#include "exporter/api_response.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

constexpr const char* kMissingHeader = "Sloprobe-Missing";
constexpr const char* kIncompleteHeader = "Sloprobe-Incomplete";
// Proxies refuse long headers.
constexpr size_t kMostMissingInHeader = 50;

}  // namespace

Response PageResponse(std::string_view content_type, std::string body) {
  return {.content_type = std::string(content_type),
          .headers = {{"Cache-Control", "no-cache"},
                      {"Content-Security-Policy",
                       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                       "connect-src 'self'; base-uri 'none'; form-action 'none'; "
                       "frame-ancestors 'none'; require-trusted-types-for 'script'"},
                      {"Referrer-Policy", "no-referrer"},
                      {"X-Content-Type-Options", "nosniff"}},
          .body = std::move(body)};
}

Response JsonResponse(const Json& json) {
  return PageResponse("application/json", Serialise(json));
}

Response BytesResponse(std::string bytes) {
  return PageResponse("application/octet-stream", std::move(bytes));
}

Response WithAbsences(Response response, const slo::Absences& absences) {
  if (!absences.complete) response.headers.emplace_back(kIncompleteHeader, "true");
  if (absences.missing.empty()) return response;
  std::vector<std::string> named(absences.missing.begin(), absences.missing.end());
  if (named.size() > kMostMissingInHeader) {
    named.resize(kMostMissingInHeader);
    named.emplace_back("others");
  }
  response.headers.emplace_back(kMissingHeader, fmt::to_string(fmt::join(named, ", ")));
  return response;
}

Response JsonResponse(Json json, const slo::Absences& absences) {
  json["missing"] = absences.missing;
  json["complete"] = absences.complete;
  return WithAbsences(JsonResponse(json), absences);
}

slo::Absences AbsencesIn(const Response& response) {
  slo::Absences absences = {.complete = !FindHeader(response.headers, kIncompleteHeader)};
  if (const std::optional<std::string_view> missing =
          FindHeader(response.headers, kMissingHeader)) {
    for (const std::string_view each : Split(*missing, ',')) absences.missing.emplace(Trim(each));
  }
  return absences;
}

absl::StatusOr<std::optional<bool>> AsksForFleet(const Request& request) {
  const std::optional<std::string_view> scope = request.Parameter("scope");
  if (!scope) return std::optional<bool>();
  if (scope == "fleet" || scope == "local") return std::optional(scope == "fleet");
  return AboutField("scope", Invalid("scope must be fleet or local, not {}", Quote(*scope)));
}

}  // namespace sloprobe::exporter
