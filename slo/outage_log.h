#ifndef SLOPROBE_SLO_OUTAGE_LOG_H_
#define SLOPROBE_SLO_OUTAGE_LOG_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure_reason.h"
#include "base/time.h"
#include "slo/ledger.h"
#include "slo/policy.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// From the first failed probe to the first good one of the recovery.
struct Outage {
  std::string_view error() const { return error_text ? *error_text : std::string_view(); }
  TimeRange range() const { return {start, end.value_or(kAllTime.to)}; }

  WallTime start;
  std::optional<WallTime> end;  // Absent while it lasts.
  // Both are of the first failed probe, and absent if that was imported without them.
  std::optional<FailureReason> reason;
  std::shared_ptr<const std::string> error_text;  // Shared between outages that repeat it.
};

// Whether a target is up, and the probes in a row that speak against that.
struct UpState {
  std::optional<bool> up;
  int64_t streak = 0;
  bool streak_good = false;
  Outage streak_origin;  // When the streak began, and why if it is one of failures.
};

// Turns the verdicts of one target into its up state and its outages.
class OutageLog {
 public:
  static constexpr size_t kLongestError = 300;

  // Gives the new state if `run` changed it.
  std::optional<bool> Record(const ProbeRun& run, const Policy& policy,
                             std::optional<FailureReason> reason = {}, std::string_view error = {});

  // Finds the outages anew, after the past of `ledger` has changed. Each takes its cause from one
  // that it overlaps, here or in `other`.
  void Recount(const Ledger& ledger, const Policy& policy, const OutageLog& other);

  // Forgets the outages that ended before `time`.
  void Prune(WallTime time);

  // Those that share time with `range`, in order and not cut to it.
  std::span<const Outage> During(TimeRange range) const;
  std::span<const Outage> all() const { return outages_; }
  const UpState& state() const { return state_; }

  // For the store. `outage` replaces any that start no earlier; false if it overlaps another.
  bool Restore(Outage outage);
  void Restore(UpState state);

 private:
  void BeginStreak(const ProbeRun& run, std::optional<FailureReason> reason,
                   std::string_view error);

  UpState state_;
  std::vector<Outage> outages_;  // In order and apart. Only the last may lack an end.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_OUTAGE_LOG_H_
