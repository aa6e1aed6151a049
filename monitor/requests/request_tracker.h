#ifndef SLOPROBE_MONITOR_REQUESTS_REQUEST_TRACKER_H_
#define SLOPROBE_MONITOR_REQUESTS_REQUEST_TRACKER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "config/request_slo.h"
#include "monitor/requests/read_plan.h"
#include "monitor/requests/request_counts.h"
#include "monitor/shard.h"
#include "slo/series_registry.h"

namespace sloprobe::monitor {

// The producer for one configured SLO on requests. It plans the reads, and puts their counts into
// the histories of this shard: one, or one for each value of `by`. Not thread-safe.
class RequestTracker {
 public:
  using Maintenance = std::shared_ptr<const std::vector<slo::MaintenanceWindow>>;

  // The registry must outlive it.
  RequestTracker(slo::SeriesRegistry& registry, Shard shard) : registry_(registry), shard_(shard) {}

  // Call first, and at each reload. With other queries, it counts the past anew.
  void Configure(std::shared_ptr<const config::RequestSlo> slo,
                 std::span<const std::string> replica_labels, Maintenance maintenance,
                 WallTime now);

  // Takes the outcome of a read that was planned while it had the queries `digest`.
  void Take(const PlannedRead& read, uint32_t digest, const absl::StatusOr<RequestCounts>& counts,
            WallTime now);

  // The SLO has left the configuration.
  void Remove();

  // Its live read has long been waiting for its turn.
  void NoteOverdue(WallTime now);

  const std::shared_ptr<const config::RequestSlo>& slo() const { return slo_; }
  uint32_t digest() const { return digest_; }
  const ReadPlan& plan() const { return *plan_; }

 private:
  struct Tracked {
    Labels by;
    slo::ListedHistory listed;
  };

  std::vector<slo::TimeRange> TrackStored(WallTime now);
  void Resume(WallTime now);
  // Null if the name is another shard's, or a target's.
  Tracked* Track(const std::string& name, const Labels& by, WallTime now);
  void Untrack(const std::string& name);
  bool IsTaken(const std::string& name) const;
  void Record(const PlannedRead& read, const RequestCounts& counts, WallTime now);
  void NoteEndedValues(WallTime answered_until);
  void NoteAbsentValues(const RequestCounts& newest);
  void NoteAbsence(const std::string& name);
  void DropStaleValues(WallTime now);
  void NoteProblem(std::optional<slo::ReadProblem> problem);
  bool MayJudge(WallTime now);
  void Publish(WallTime now);

  slo::SeriesRegistry& registry_;
  const Shard shard_;
  std::shared_ptr<const config::RequestSlo> slo_;
  Maintenance maintenance_;
  std::optional<WallTime> running_since_;
  uint32_t digest_ = 0;
  std::optional<ReadPlan> plan_;
  std::map<std::string, Tracked> tracked_;
  std::set<std::string> absent_;  // Stored, but neither tracked nor in the newest answer.
  WallTime answered_until_;       // For any value, on any shard.
  std::optional<slo::ReadProblem> problem_;
  bool is_filled_ = false;
  std::optional<WallTime> alerts_wait_since_;
  bool warned_of_taken_name_ = false;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_REQUEST_TRACKER_H_
