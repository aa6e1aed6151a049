#include "exporter/blackbox/routes.h"

#include <utility>

#include "base/status.h"
#include "exporter/blackbox/history_pages.h"

namespace sloprobe::exporter {
namespace {

Response AnswerReload(const Request& request, const std::function<absl::Status()>& reload) {
  if (request.method != "POST") {
    Response response = ErrorResponse(405, "This endpoint requires a POST request.");
    response.headers = {{"Allow", "POST"}};
    return response;
  }
  const absl::Status status = reload();
  if (status.ok()) return {};
  return ErrorResponse(500, fmt::format("failed to reload config: {}", Message(status)));
}

}  // namespace

void AddBlackboxRoutes(Router& router, ProbeService& probes, const monitor::Monitor& monitor,
                       std::function<absl::Status()> reload) {
  router.AddDeferred("/probe", [&probes](const Request& request, Finish finish) {
    return probes.Start(request, std::move(finish));
  });
  router.Add("/logs", Pace::kBulk,
             [&probes](const Request& request) { return AnswerLogs(probes.history(), request); });
  router.Add("/probes", Pace::kBulk,
             [&probes](const Request&) { return AnswerProbesPage(probes.history()); });
  router.Add("/probes.css", Pace::kInstant, [](const Request&) { return AnswerProbesStyle(); });
  router.Add("/config", Pace::kBulk, [&monitor](const Request&) {
    return Response{.body = monitor.config()->masked_yaml};
  });
  router.Add("/-/reload", Pace::kSlow, [reload = std::move(reload)](const Request& request) {
    return AnswerReload(request, reload);
  });
}

}  // namespace sloprobe::exporter
