#ifndef SLOPROBE_MONITOR_DISCOVERY_API_RESOURCE_WATCH_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_RESOURCE_WATCH_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "config/kubeconfig.h"
#include "monitor/discovery/api/decode.h"
#include "monitor/discovery/api/table.h"
#include "monitor/discovery/api/transport.h"
#include "monitor/discovery/api/watch_problem.h"

namespace sloprobe::monitor {

// What the watches of one cluster share.
struct ApiClient {
  ApiTransport& transport;
  // Called for each request, so that rotated credentials take effect.
  std::function<absl::StatusOr<config::ClusterAccess>()> load_access;
  std::function<void()> note_refused;  // The server answered 401. May be null.
  std::minstd_rand jitter;
  uint64_t errors = 0;
};

// Keeps one resource of one namespace, or of all when that is empty, current in a table: lists it
// in pages, then watches it. A failure leaves the table as it is. A custom resource that the
// cluster lacks counts as empty, and is looked for again. Use it on one thread.
class ResourceWatch {
 public:
  ResourceWatch(ObjectTable& table, std::string ns, ApiClient& client);

  // Reads what has arrived and starts what is due. Call it again when the transport has news, and
  // by the time that it gives.
  SteadyTime Advance(SteadyTime now);

  // Whether the API has accepted a watch, with no failure since.
  bool healthy() const { return watched_ && problem_.empty(); }
  // Whether the first list has come to an end, good or bad.
  bool settled() const { return ever_listed_ || !problem_.empty(); }
  // The last failure, until the API accepts a watch again.
  const std::string& problem() const { return problem_; }
  // The same, in its parts.
  WatchProblem problem_in_parts() const {
    return {std::string(table_.resource().plural), ns_, why_};
  }

 private:
  bool listing() const { return version_.empty(); }
  SteadyTime Deadline() const;
  Duration Between(Duration least, Duration most);

  void Start();
  void Read();
  void ReadPage();
  void ReadEvents();
  void Apply(const WatchEvent& event);
  void EndWatch();

  void HandleRefusal(const ApiFailure& failure);
  void HandleAbsence();
  void Recover();
  void Fail(std::string_view why);
  void Report(std::string_view why);
  void ListAgain();
  void BackOff(Duration at_least = {});

  ObjectTable& table_;
  const std::string ns_;
  ApiClient& client_;

  SteadyTime now_;
  std::unique_ptr<ApiCall> call_;
  SteadyTime start_;  // Of the call, or of the next one when there is none.
  Duration span_{};   // How long the server may take over the call.
  Duration backoff_{};

  std::string next_page_;
  std::set<ObjectKey> listed_;
  std::string version_;  // Where a watch resumes. Empty until a list is complete.
  SteadyTime version_time_;

  bool ever_listed_ = false;
  bool watched_ = false;
  std::string problem_;
  std::string why_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_RESOURCE_WATCH_H_
