#include "exporter/maintenance/routes.h"

#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/log.h"
#include "base/text.h"
#include "base/url.h"
#include "exporter/api_response.h"
#include "exporter/fleet/fleet_copies.h"
#include "exporter/maintenance/desk.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kSavePatience = std::chrono::seconds(5);

absl::Status CheckMayWrite(const Request& request, bool writable) {
  if (!writable) {
    return absl::PermissionDeniedError(
        "maintenance is read-only here; start sloprobe with --web.enable-maintenance-api");
  }
  if (IsFromAnotherSite(request))
    return absl::PermissionDeniedError("a page of another site may not change maintenance");
  return absl::OkStatus();
}

Response AnswerMaintenance(const Request& request, const MaintenanceParts& parts) {
  const bool writes = request.method == "PUT" || request.method == "DELETE";
  if (!writes && request.method != "GET" && request.method != "HEAD") {
    Response response = ErrorResponse(
        405, "declare a window with PUT /api/v1/maintenance/ID, and end it with DELETE");
    response.headers = {{"Allow", "GET, HEAD, PUT, DELETE"}};
    return response;
  }
  if (const absl::Status allowed = CheckMayWrite(request, parts.writable); writes && !allowed.ok())
    return ApiError(allowed);

  // The roll call brings what another process was told a moment ago.
  const std::unique_ptr<Conversation> fleet = parts.fleet.CallRoll();
  FleetCopies histories({parts.registry, parts.monitor, parts.fleet}, *fleet);
  const std::shared_ptr<const config::Config> config = parts.monitor.config();
  const KnownTargets known = {config->targets, histories,
                              [&](const std::string& name) { return parts.monitor.Knows(name); },
                              parts.fleet.has_peers() ? monitor::Shard() : parts.fleet.shard()};
  absl::StatusOr<DeskAnswer> answer =
      AnswerAtDesk(request, parts.registry, known, parts.clock.Now());
  if (!answer.ok()) {
    const bool may_be_elsewhere = absl::IsNotFound(answer.status()) && parts.fleet.has_peers();
    return ApiError(may_be_elsewhere ? histories.absences().Excusing(answer.status())
                                     : answer.status());
  }
  if (writes) {
    Log(LogLevel::kInfo,
        request.method == "PUT" ? "maintenance is declared" : "maintenance is ended",
        {{"id", answer->json.value("id", "")},
         {"state", answer->json.value("state", "")},
         {"sender", request.sender}});
    Fleet::Alert(*fleet);
    slo::WriteTurns& turns = parts.registry.write_turns();
    answer->json["saved"] = turns.AwaitWrite(kSavePatience) && turns.reaches_disk();
  } else {
    answer->json["writable"] = parts.writable;
  }
  Response response = JsonResponse(std::move(answer->json), histories.absences());
  if (answer->created) response.status = 201;
  return response;
}

}  // namespace

void AddMaintenanceRoutes(Router& router, const MaintenanceParts& parts) {
  const Handler handler = [parts](const Request& request) {
    return AnswerMaintenance(request, parts);
  };
  router.Add(std::string(kMaintenancePath), Pace::kPipeline, handler);
  router.Add(fmt::format("{}/*", kMaintenancePath), Pace::kPipeline, handler);
}

// Browsers send Sec-Fetch-Site only over TLS or to localhost, but Origin with every such write.
bool IsFromAnotherSite(const Request& request) {
  if (const std::optional<std::string_view> site = request.Header("Sec-Fetch-Site")) {
    return site != "same-origin" && site != "none";
  }
  const std::optional<std::string_view> origin = request.Header("Origin");
  if (!origin) return false;
  const AddressParts page = SplitAddress(*origin);
  const auto is_host_in = [&](std::string_view header) {
    return EqualsIgnoreCase(page.authority, request.Header(header).value_or(""));
  };
  return page.scheme.empty() || page.authority.empty() ||
         !(is_host_in("Host") || is_host_in("X-Forwarded-Host"));
}

}  // namespace sloprobe::exporter
