#include "exporter/fleet/fleet_copies.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/run_id.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/api_response.h"
#include "slo/replicas/wire.h"

namespace sloprobe::exporter {
namespace {

absl::StatusOr<std::vector<slo::CopyRequest>> RequestsIn(const Request& request) {
  std::optional<std::vector<slo::CopyRequest>> requests = slo::DecodeRequests(request.body);
  if (!requests) return Invalid("the body is not a question of sloprobe's");
  return *std::move(requests);
}

absl::StatusOr<slo::Catalog> CatalogAskedFor(const Request& request, slo::CopySource& source) {
  const auto requests = RequestsIn(request);
  if (!requests.ok()) return requests.status();
  std::vector<std::string> names;
  for (const slo::CopyRequest& each : *requests) names.push_back(each.name);
  return source.ReadCatalog(names);
}

// A peer has the maintenance from its roll call, and may want only the names of its shard.
Response AnswerPeerCatalog(const Request& request, const slo::SeriesRegistry& registry) {
  const auto number = [&](std::string_view name) {
    return static_cast<size_t>(std::clamp<int64_t>(
        ParseInteger(request.Parameter(name).value_or("")).value_or(0), 0, monitor::kMostShards));
  };
  slo::RegistryCopies own(registry, RunId());
  absl::StatusOr<slo::Catalog> catalog = slo::Catalog();
  if (const monitor::Shard shard = {number("shard"), number("shards")}; shard.count == 0) {
    catalog = CatalogAskedFor(request, own);
  } else {
    std::vector<std::string> names = registry.Names();
    std::erase_if(names, [&](const std::string& name) { return !shard.Owns(name); });
    if (!names.empty()) catalog = own.ReadCatalog(names);
  }
  if (!catalog.ok()) return ApiError(catalog.status());
  catalog->declarations = slo::Declarations::None();
  return BytesResponse(slo::EncodeCatalog(*catalog, {}));
}

Response AnswerCopies(const Request& request, slo::CopySource& source) {
  const auto requests = RequestsIn(request);
  if (!requests.ok()) return ApiError(requests.status());
  if (requests->size() > slo::kRemoteBatchSize) {
    return ApiError(Invalid("ask for at most {} histories at once", slo::kRemoteBatchSize));
  }
  const auto copies = source.ReadCopies(*requests);
  if (!copies.ok()) return ApiError(copies.status());
  return BytesResponse(slo::EncodeCopies(*requests, *copies, source.absences()));
}

}  // namespace

absl::StatusOr<slo::Catalog> FleetCopies::ReadCatalog(std::span<const std::string> names) {
  absl::StatusOr<slo::Catalog> catalog = members_.ReadCatalog(names);
  if (!catalog.ok()) return catalog;
  if (parts_.fleet.has_peers()) catalog->DropFormerNames();
  const std::shared_ptr<const config::Config> config = parts_.monitor.config();
  // A composite needs no answer from its own shard, only from those of its members.
  for (const auto& [name, composite] : config->composites) {
    if (names.empty() || std::ranges::count(names, name) > 0)
      catalog->entries[name] = {.tracked = true, .rules = composite.rules};
  }
  catalog->configured = config->maintenance;
  catalog->declarations = parts_.registry.declarations();
  catalog->lacks_targets = roll_.LacksTargets();
  return catalog;
}

void AddCopyRoutes(Router& router, const HistoryParts& parts) {
  parts.fleet.AddPeerRoute(router, "catalog", Pace::kPeerPast, [parts](const Request& request) {
    return AnswerPeerCatalog(request, parts.registry);
  });
  parts.fleet.AddPeerRoute(router, "copies", Pace::kPeerPast, [parts](const Request& request) {
    slo::RegistryCopies own(parts.registry, RunId());
    return AnswerCopies(request, own);
  });
  router.Add("/api/v1/fleet/catalog", Pace::kPipeline, [parts](const Request& request) {
    const std::unique_ptr<Conversation> conversation = parts.fleet.CallRoll();
    FleetCopies all(parts, *conversation);
    const absl::StatusOr<slo::Catalog> catalog = CatalogAskedFor(request, all);
    if (!catalog.ok()) return ApiError(catalog.status());
    return BytesResponse(slo::EncodeCatalog(*catalog, all.absences()));
  });
  router.Add("/api/v1/fleet/copies", Pace::kPipeline, [parts](const Request& request) {
    const std::unique_ptr<Conversation> conversation = parts.fleet.CallRoll();
    FleetCopies all(parts, *conversation);
    return AnswerCopies(request, all);
  });
}

}  // namespace sloprobe::exporter
