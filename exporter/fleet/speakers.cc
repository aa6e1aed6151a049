#include "exporter/fleet/speakers.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "exporter/api_response.h"
#include "exporter/status/condition.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kTroublePatience = std::chrono::seconds(5);
// Each question about the list carries the claims, and this many fit in one.
constexpr size_t kMostClaims = 2000;

using Trouble = std::pair<int, uint64_t>;  // How grave it is, and the hash of the name.

// Tickets are left out: they last, and thousands of targets can have one.
int GravityOf(const slo::Glance& glance) {
  return (glance.alert() == slo::Severity::kPage ? 2 : 0) +
         (StateOf(glance) == TargetState::kDown ? 1 : 0);
}

// The gravest.
std::vector<Trouble> TroublesOf(const std::vector<slo::ListedHistory>& targets, WallTime now) {
  std::vector<Trouble> troubles;
  for (const auto& [listing, history] : targets) {
    const int gravity = GravityOf(history->Lock()->TakeGlance(now));
    if (gravity > 0) troubles.emplace_back(gravity, StableHash(listing->name));
  }
  std::ranges::sort(troubles, std::greater());
  troubles.resize(std::min(troubles.size(), kMostClaims));
  return troubles;
}

// One question for each member that shares names with another.
std::vector<PeerQuestion> AskingRivals(const std::vector<SharedMember>& members,
                                       std::string_view route, const Fields& query = {}) {
  std::vector<PeerQuestion> questions;
  for (const SharedMember& member : members) {
    if (std::ranges::any_of(members, std::bind_front(SharesNames, member)))
      questions.push_back({member, route, query});
  }
  return questions;
}

// Replicas mostly agree, and their digests then spare them the lists.
std::vector<SharedMember> MembersThatDisagree(Conversation& conversation) {
  std::map<SharedMember, uint64_t> digests;
  conversation.Ask(AskingRivals(conversation.roll().members(), "trouble-digest"), kTroublePatience,
                   [&](const SharedMember& member, const Response& answer) {
                     digests.emplace(member, Json::parse(answer.body).get<uint64_t>());
                     return true;
                   });
  std::vector<SharedMember> disagreeing;
  for (const SharedMember& member : conversation.roll().members()) {
    const auto differs = [&](const auto& other) {
      return SharesNames(member, other.first) && digests.at(member) != other.second;
    };
    if (std::ranges::any_of(digests, differs)) disagreeing.push_back(member);
  }
  return disagreeing;
}

// A member claims what it has in worse trouble than those before it. The first of a shard need not.
std::map<uint64_t, SharedMember> AskForClaims(Conversation& conversation,
                                              const std::vector<PeerQuestion>& questions) {
  std::vector<SharedMember> earlier;
  std::map<uint64_t, int> gravest;
  std::map<uint64_t, SharedMember> claims;
  conversation.Ask(
      questions, kTroublePatience, [&](const SharedMember& member, const Response& answer) {
        const bool is_first = std::ranges::none_of(earlier, std::bind_front(SharesNames, member));
        for (const auto& [gravity, name] : Json::parse(answer.body).get<std::vector<Trouble>>()) {
          if (gravity <= gravest[name]) continue;
          gravest[name] = gravity;
          if (!is_first && claims.size() < kMostClaims) claims[name] = member;
        }
        earlier.push_back(member);
        return true;
      });
  return claims;
}

}  // namespace

bool SharesNames(const SharedMember& a, const SharedMember& b) {
  return a != b && a->targets > 0 && b->targets > 0 && a->shard.Overlaps(b->shard);
}

Speakers ChooseSpeakers(Conversation& conversation) {
  Speakers speakers = {
      .claims =
          AskForClaims(conversation, AskingRivals(MembersThatDisagree(conversation), "trouble"))};
  std::set<SharedMember> claimants;
  for (const auto& [name, member] : speakers.claims) claimants.insert(member);
  // Of members that track the very same names, the first is enough.
  std::set<uint64_t> digests;
  for (const SharedMember& member : conversation.roll().members()) {
    if (member->targets == 0 || digests.insert(member->names_digest).second ||
        claimants.contains(member))
      speakers.members.push_back(member);
  }
  return speakers;
}

std::vector<SharedMember> OwnersOf(Conversation& conversation, std::string_view name) {
  const auto owners_on_roll = [&] {
    std::vector<SharedMember> owners;
    std::ranges::copy_if(conversation.roll().members(), std::back_inserter(owners),
                         [&](const SharedMember& member) { return member->shard.Owns(name); });
    return owners;
  };
  const auto claims = AskForClaims(
      conversation, AskingRivals(owners_on_roll(), "trouble", {{"name", std::string(name)}}));
  std::vector<SharedMember> owners = owners_on_roll();  // Less those that have just failed.
  if (claims.empty()) return owners;
  std::erase(owners, claims.begin()->second);
  owners.insert(owners.begin(), claims.begin()->second);
  return owners;
}

void AddTroubleRoutes(Router& router, Fleet& fleet, const OwnAnswers& own) {
  fleet.AddPeerRoute(router, "trouble-digest", Pace::kPeerPage, [own](const Request&) {
    const Json troubles = TroublesOf(*own.registry.directory().All(), own.clock.Now());
    return JsonResponse(StableHash(troubles.dump()));
  });
  fleet.AddPeerRoute(router, "trouble", Pace::kPeerPage, [own](const Request& request) {
    const slo::Directory& directory = own.registry.directory();
    const std::optional<std::string_view> name = request.Parameter("name");
    if (!name) return JsonResponse(TroublesOf(*directory.All(), own.clock.Now()));
    const std::optional<slo::ListedHistory> one = directory.Find(*name);
    return JsonResponse(one ? Json(TroublesOf({*one}, own.clock.Now())) : Json::array());
  });
}

}  // namespace sloprobe::exporter
