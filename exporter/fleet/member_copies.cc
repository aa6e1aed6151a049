#include "exporter/fleet/member_copies.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "exporter/server/request_parser.h"

namespace sloprobe::exporter {

slo::CopyAnswer MemberCopies::Ask(std::string_view route, const Fields& query,
                                  const std::vector<std::string>& bodies) {
  std::vector<PeerQuestion> questions;
  for (const SharedMember& member : conversation_.roll().members()) {
    if (!asks_(*member)) continue;
    for (const std::string& body : bodies) questions.push_back({member, route, query, body});
  }
  return Ask(questions);
}

slo::CopyAnswer MemberCopies::Ask(const std::vector<PeerQuestion>& questions) {
  slo::CopyAnswer joined;
  conversation_.Ask(questions, patience_, [&](const SharedMember&, const Response& response) {
    std::optional<slo::CopyAnswer> answer = slo::DecodeAnswer(response.body);
    if (!answer) return false;
    joined.Add(*std::move(answer));
    return true;
  });
  return joined;
}

absl::StatusOr<slo::Catalog> MemberCopies::ReadCatalog(std::span<const std::string> names) {
  return Ask("catalog", {}, slo::EncodeNames(names, kMaxRequestBodyBytes)).catalog;
}

slo::Catalog MemberCopies::ReadCatalogOf(const monitor::Shard& shard) {
  return Ask("catalog",
             {{"shard", std::to_string(shard.index)}, {"shards", std::to_string(shard.count)}},
             {""})
      .catalog;
}

absl::StatusOr<std::vector<slo::HistoryCopy>> MemberCopies::ReadCopies(
    std::span<const slo::CopyRequest> requests) {
  return Ask("copies", {}, slo::EncodeRequests(requests, kMaxRequestBodyBytes)).copies;
}

std::vector<slo::HistoryCopy> MemberCopies::ReadFromOwners(
    std::span<const slo::CopyRequest> requests) {
  std::vector<PeerQuestion> questions;
  for (const SharedMember& member : conversation_.roll().members()) {
    if (!asks_(*member)) continue;
    std::vector<slo::CopyRequest> owned;
    std::ranges::copy_if(requests, std::back_inserter(owned), [&](const slo::CopyRequest& request) {
      return member->shard.Owns(request.name);
    });
    for (std::string& body : slo::EncodeRequests(owned, kMaxRequestBodyBytes))
      questions.push_back({member, "copies", {}, std::move(body)});
  }
  return Ask(questions).copies;
}

}  // namespace sloprobe::exporter
