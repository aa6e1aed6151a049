#include "exporter/fleet/fleet_route.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "exporter/api_response.h"

namespace sloprobe::exporter {
namespace {

Json PodJson(const Member& member, const Roll& roll) {
  return {{"name", member.host},
          {"address", TextOrNull(member.address)},
          {"shard", member.shard.index},
          {"shards", member.shard.count},
          {"retiring", member.shard.retiring()},
          {"removable", member.removable},
          {"version", member.version},
          {"targets", member.targets},
          {"handover",
           {{"done", roll.HasFinishedHandover(member)},
            {"pending", member.handover.pending},
            {"taken", member.handover.taken}}}};
}

}  // namespace

void AddFleetRoute(Router& router, Fleet& fleet, const Clock& clock) {
  router.Add("/api/v1/fleet", Pace::kBulk, [&fleet, &clock](const Request&) {
    const Roll roll = fleet.CallRoll()->roll();
    std::vector<SharedMember> members = roll.members();
    std::ranges::sort(members, {}, [](const SharedMember& member) {
      return std::tie(member->shard.index, member->host, member->run);
    });
    return JsonResponse(
        {{"now", FormatTime(clock.Now())},
         {"pods",
          ArrayOf(members, [&](const SharedMember& member) { return PodJson(*member, roll); })},
         {"errors", roll.failures()}},
        roll.absences());
  });
}

}  // namespace sloprobe::exporter
