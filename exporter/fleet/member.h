#ifndef SLOPROBE_EXPORTER_FLEET_MEMBER_H_
#define SLOPROBE_EXPORTER_FLEET_MEMBER_H_

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/time.h"
#include "exporter/status/json_values.h"
#include "exporter/status/notices.h"
#include "monitor/shard.h"
#include "prober/client/http_call.h"

namespace sloprobe::exporter {

// How far a process has come with taking its targets' past from its peers.
struct HandoverProgress {
  size_t pending = 0;      // Histories that the pass under way has yet to look at.
  uint64_t taken = 0;      // Those that have gained time.
  uint64_t edition = 0;    // Counts the passes that brought past from before it started.
  bool caught_up = false;  // Whether a pass has ended in which no peer failed.
  std::set<std::string> finished_with;  // The holdings of the peers whose past it has on its disk.
  std::set<size_t> awaited;  // Shards beyond a count that was lowered, whose past it lacks.
};

// One process of a fleet: what it says of itself at a roll call, and where it answered.
struct Member {
  // Throws a Json::exception unless `json` is what ToJson gives.
  static Member FromJson(const Json& json);
  Json ToJson() const;

  bool is_self() const { return address.empty(); }
  // Changes whenever it may have past to offer that it did not have before.
  std::string holding() const { return fmt::format("{}/{}", run, handover.edition); }

  std::string run;  // Its RunId.
  std::string host;
  std::string version;
  WallTime started;
  monitor::Shard shard;
  size_t targets = 0;
  bool lacks_targets = false;  // Kubernetes may have more for it, but cannot be read yet.
  bool has_disk = true;
  uint64_t names_digest = 0;  // Of the names that it tracks.
  uint64_t maintenance_digest = 0;
  HandoverProgress handover;
  bool removable = false;  // It is retiring, and every shard has its past.
  std::vector<Notice> notices;

  std::string address;
  prober::ServerAccess access;
};

using SharedMember = std::shared_ptr<const Member>;

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_MEMBER_H_
