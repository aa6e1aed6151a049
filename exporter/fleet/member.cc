#include "exporter/fleet/member.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

namespace sloprobe::exporter {

// Other releases read these fields: add, but never rename.
Json Member::ToJson() const {
  return {{"run", run},
          {"host", host},
          {"version", version},
          {"started", started.time_since_epoch().count()},
          {"shard", shard.index},
          {"shards", shard.count},
          {"targets", targets},
          {"lacks_targets", lacks_targets},
          {"has_disk", has_disk},
          {"names_digest", names_digest},
          {"maintenance_digest", maintenance_digest},
          {"pending", handover.pending},
          {"taken", handover.taken},
          {"edition", handover.edition},
          {"caught_up", handover.caught_up},
          {"finished_with", handover.finished_with},
          {"awaited", handover.awaited},
          {"removable", removable},
          {"notices", NoticesJson(notices)}};
}

Member Member::FromJson(const Json& json) {
  Member member = {
      .run = json.at("run"),
      .host = json.at("host"),
      .version = json.at("version"),
      .started = WallTime(Millis(json.at("started").get<int64_t>())),
      .shard = {json.at("shard"), std::clamp<size_t>(json.at("shards"), 1, monitor::kMostShards)},
      .targets = json.at("targets"),
      .lacks_targets = json.at("lacks_targets"),
      .has_disk = json.at("has_disk"),
      .names_digest = json.at("names_digest"),
      .maintenance_digest = json.at("maintenance_digest"),
      .handover = {json.at("pending"), json.at("taken"), json.at("edition"), json.at("caught_up"),
                   json.at("finished_with").get<std::set<std::string>>(),
                   json.at("awaited").get<std::set<size_t>>()},
      .removable = json.at("removable")};
  for (const Json& notice : json.at("notices"))
    member.notices.push_back({notice.at("kind"), notice.at("message")});
  return member;
}

}  // namespace sloprobe::exporter
