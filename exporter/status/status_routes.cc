#include "exporter/status/status_routes.h"

#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"
#include "exporter/api_response.h"
#include "exporter/fleet/fleet_list.h"
#include "exporter/fleet/peer_status_routes.h"
#include "exporter/status/notices.h"
#include "exporter/status/target_query.h"

namespace sloprobe::embedded {
extern const std::span<const std::pair<std::string_view, std::string_view>> status_page;
}  // namespace sloprobe::embedded

namespace sloprobe::exporter {
namespace {

constexpr std::string_view kBadgeFolder = "/badge/";
constexpr std::string_view kBadgeSuffix = ".svg";
constexpr std::string_view kSvgType = "image/svg+xml";
constexpr auto kOwnerPatience = std::chrono::seconds(5);

// Null for an answer that is of this process alone.
absl::StatusOr<std::unique_ptr<Conversation>> CallRollIfAsked(const Request& request, Fleet& fleet,
                                                              bool by_default) {
  const absl::StatusOr<std::optional<bool>> asked = AsksForFleet(request);
  if (!asked.ok()) return asked.status();
  return asked->value_or(by_default) ? fleet.CallRoll() : nullptr;
}

Response WithServerFields(absl::StatusOr<Json> json, const StatusParts& parts,
                          const Conversation* conversation) {
  const slo::Absences absences =
      conversation != nullptr ? conversation->roll().absences() : slo::Absences();
  if (!json.ok()) return WithAbsences(ApiError(json.status()), absences);
  (*json)["now"] = FormatTime(parts.own.clock.Now());
  (*json)["version"] = Version();
  (*json)["maintenance_writable"] = parts.maintenance_writable;
  (*json)["notices"] = NoticesJson(conversation != nullptr ? conversation->roll().Notices()
                                                           : NoticesOf(parts.read_self()));
  return JsonResponse(*std::move(json), absences);
}

Response AnswerTargets(const Request& request, const StatusParts& parts) {
  const absl::StatusOr<TargetQuery> query = ParseTargetQuery(request);
  if (!query.ok()) return ApiError(query.status());
  const auto fleet = CallRollIfAsked(request, parts.fleet, false);
  if (!fleet.ok()) return ApiError(fleet.status());
  const bool alone = !*fleet || (*fleet)->roll().members().size() == 1;
  return WithServerFields(alone ? parts.own.List(*query) : ListFleet(**fleet, request, *query),
                          parts, fleet->get());
}

absl::StatusOr<Json> DetailInFleet(Conversation& conversation, const std::string& name) {
  const absl::StatusOr<Response> answer =
      AskOwner(conversation, name, {.route = "target", .query = {{"name", name}}}, R"("slos":)",
               kOwnerPatience);
  if (!answer.ok()) return answer.status();
  Json detail = Json::parse(answer->body, nullptr, /*allow_exceptions=*/false);
  if (!detail.is_object()) return absl::UnavailableError("a peer's answer is not a sloprobe's");
  return detail;
}

Response AnswerTarget(const Request& request, const StatusParts& parts) {
  const std::optional<std::string_view> name = request.Parameter("name");
  if (!name) return ApiError(AboutField("name", Invalid("the name parameter is missing")));
  const auto fleet = CallRollIfAsked(request, parts.fleet, parts.fleet.has_peers());
  if (!fleet.ok()) return ApiError(fleet.status());
  return WithServerFields(
      *fleet ? DetailInFleet(**fleet, std::string(*name)) : parts.own.Detail(*name), parts,
      fleet->get());
}

Response AnswerBadge(const Request& request, const StatusParts& parts) {
  std::string name = request.path.substr(kBadgeFolder.size());
  if (!name.ends_with(kBadgeSuffix))
    return ApiError(absl::NotFoundError("a badge is at /badge/NAME.svg"));
  name.resize(name.size() - kBadgeSuffix.size());
  const std::string show(request.Parameter("show").value_or("availability"));
  const auto fleet = CallRollIfAsked(request, parts.fleet, parts.fleet.has_peers());
  if (!fleet.ok()) return ApiError(fleet.status());
  if (!*fleet) {
    const absl::StatusOr<std::string> badge = parts.own.Badge(name, show);
    return badge.ok() ? PageResponse(kSvgType, *badge) : ApiError(badge.status());
  }
  const absl::StatusOr<Response> answer =
      AskOwner(**fleet, name, {.route = "badge", .query = {{"name", name}, {"show", show}}},
               "</svg>", kOwnerPatience);
  return WithAbsences(
      answer.ok() ? PageResponse(kSvgType, answer->body) : ApiError(answer.status()),
      (*fleet)->roll().absences());
}

std::string_view TypeOfPageFile(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? kSvgType : "text/javascript; charset=utf-8";
}

void AddPageFiles(Router& router) {
  for (const auto& file : embedded::status_page) {
    const std::string path =
        file.first == "index.html" ? "/" : fmt::format("/static/{}", file.first);
    router.Add(path, Pace::kInstant, [file](const Request&) {
      return PageResponse(TypeOfPageFile(file.first), std::string(file.second));
    });
  }
}

}  // namespace

void AddStatusRoutes(Router& router, const StatusParts& parts) {
  const auto add = [&](std::string path, auto* answer) {
    router.Add(std::move(path), Pace::kBulk,
               [parts, answer](const Request& request) { return answer(request, parts); });
  };
  add("/api/v1/targets", AnswerTargets);
  add("/api/v1/target", AnswerTarget);
  add(fmt::format("{}*", kBadgeFolder), AnswerBadge);
  AddPeerStatusRoutes(router, parts.fleet, parts.own);
  AddPageFiles(router);
}

}  // namespace sloprobe::exporter
