#include "exporter/fleet/peer_status_routes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/api_response.h"
#include "exporter/fleet/speakers.h"
#include "exporter/server/request_parser.h"

namespace sloprobe::exporter {
namespace {

// Where a peer's names are not known yet, those of its shard stand in for them.
std::vector<slo::ListedHistory> SpokenFor(std::vector<slo::ListedHistory> targets,
                                          const Json& asked, const Fleet& fleet) {
  const TrackedNames claimed(asked.at("claimed").get<std::vector<uint64_t>>());
  const TrackedNames yielded(asked.at("yielded").get<std::vector<uint64_t>>());
  std::erase_if(targets, [&](const slo::ListedHistory& listed) {
    return yielded.Contains(listed.listing->name);
  });
  for (const Json& other : asked.at("leave")) {
    const std::shared_ptr<const TrackedNames> names = fleet.NamesOf(other.at("run"));
    const monitor::Shard shard = {other.at("shard"),
                                  std::min(other.at("shards").get<size_t>(), monitor::kMostShards)};
    std::erase_if(targets, [&](const slo::ListedHistory& listed) {
      const std::string& name = listed.listing->name;
      return (names ? names->Contains(name) : shard.Owns(name)) && !claimed.Contains(name);
    });
  }
  return targets;
}

Json PlacesJson(const Json& asked, TargetQuery query, const OwnAnswers& own, const Fleet& fleet) {
  const StatusSources sources = own.sources();
  const slo::Directory::Snapshot all = own.registry.directory().All();
  const size_t stride = std::clamp<size_t>(asked.at("stride"), 1, all->size() + 1);
  query.limit =
      std::max<size_t>(std::min(asked.at("count").get<size_t>(), all->size()) * stride, 1);
  const TargetPage page =
      asked.at("leave").empty() && asked.at("yielded").empty()
          ? SelectTargets(*all, query, own.clock.Now())
          : SelectTargets(SpokenFor(*all, asked, fleet), query, own.clock.Now());
  Json json = ListHeadJson(page, sources.skipped, sources.mistakes);
  Json& places = json["places"] = Json::array();
  for (size_t i = stride - 1; i < page.targets.size(); i += stride) {
    places.push_back(
        {page.ranks[i].tier, page.ranks[i].within_tier, page.targets[i].listing->name});
  }
  return json;
}

Response AnswerPlaces(const Request& request, const OwnAnswers& own, const Fleet& fleet) {
  const absl::StatusOr<TargetQuery> query = ParseTargetQuery(request);
  if (!query.ok()) return ApiError(query.status());
  try {
    return JsonResponse(PlacesJson(Json::parse(request.body), *query, own, fleet));
  } catch (const Json::exception&) {
    return ApiError(Invalid("the body is not a question of sloprobe's"));
  }
}

// The names are a form in the body, since a URL could not hold them.
Response AnswerRows(const Request& request, const OwnAnswers& own) {
  const absl::StatusOr<TargetQuery> query = ParseTargetQuery(request);
  if (!query.ok()) return ApiError(query.status());
  const StatusSources sources = own.sources();
  std::vector<slo::ListedHistory> targets;
  for (const auto& [key, name] : ParseQuery(request.body)) {
    if (auto listed = own.registry.directory().Find(name)) targets.push_back(*std::move(listed));
  }
  const absl::StatusOr<Json> rows = RowsJson(sources, targets, query->days, own.clock.Now());
  return rows.ok() ? JsonResponse(*rows) : ApiError(rows.status());
}

}  // namespace

void AddPeerStatusRoutes(Router& router, Fleet& fleet, const OwnAnswers& own) {
  AddTroubleRoutes(router, fleet, own);
  fleet.AddPeerRoute(router, "places", Pace::kPeerPage, [own, &fleet](const Request& request) {
    return AnswerPlaces(request, own, fleet);
  });
  fleet.AddPeerRoute(router, "rows", Pace::kPeerPage,
                     [own](const Request& request) { return AnswerRows(request, own); });
  fleet.AddPeerRoute(router, "target", Pace::kPeerPage, [own](const Request& request) {
    const absl::StatusOr<Json> detail = own.Detail(request.Parameter("name").value_or(""));
    return detail.ok() ? JsonResponse(*detail) : ApiError(detail.status());
  });
  fleet.AddPeerRoute(router, "badge", Pace::kPeerPage, [own](const Request& request) {
    const absl::StatusOr<std::string> badge =
        own.Badge(request.Parameter("name").value_or(""), request.Parameter("show").value_or(""));
    return badge.ok() ? PageResponse("image/svg+xml", *badge) : ApiError(badge.status());
  });
}

absl::StatusOr<Response> AskOwner(Conversation& conversation, std::string_view name,
                                  PeerQuestion question, std::string_view sign, Duration patience) {
  std::optional<absl::StatusOr<Response>> answer;
  const auto read = [&](const SharedMember&, Response& response) {
    const std::optional<absl::Status> error = ApiErrorIn(response);
    if (!error && response.body.find(sign) == std::string::npos) return false;
    if (!error) answer = std::move(response);
    if (error && !absl::IsNotFound(*error)) answer = *error;
    return true;
  };
  for (const SharedMember& member : OwnersOf(conversation, name)) {
    question.member = member;
    conversation.Ask({question}, patience, read, /*reads_errors=*/true);
    if (answer) return *std::move(answer);
  }
  if (conversation.roll().Reaches(name)) return NotTracked(name);
  return AboutField("name",
                    absl::UnavailableError(fmt::format(
                        "{} would be on a shard that does not answer; missing: {}", Quote(name),
                        fmt::join(conversation.roll().absences().missing, ", "))));
}

}  // namespace sloprobe::exporter
