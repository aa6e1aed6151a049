#ifndef SLOPROBE_SLO_UP_STATE_H_
#define SLOPROBE_SLO_UP_STATE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/failure_reason.h"
#include "base/time.h"
#include "slo/outage_log.h"
#include "slo/policy.h"
#include "slo/time_ledger.h"

namespace sloprobe::slo {

// Whether a target is up. It changes only after a streak: as many failures or successes in a row as
// the policy's thresholds ask for. Going down opens an outage, which is kept here while it lasts;
// the methods that can end one add it to the log that they are given.
struct UpState {
  static constexpr size_t kLongestError = 300;

  // False if `run` changed nothing, as most do.
  bool Record(const VerdictRun& run, const Policy& policy, OutageLog& ended,
              std::optional<FailureReason> reason = {}, std::string_view error = {});
  // A long gap, or idle time, began at `time`.
  void LoseTrack(WallTime time, OutageLog& ended);
  // The clock went back from `from` to `to`. What had begun in that false future begins again.
  void Rewind(WallTime from, WallTime to, OutageLog& ended);
  // Forgets the latest outage if it ended before `time`, and says whether it did.
  bool ForgetBefore(WallTime time);

  bool has_open_outage() const { return latest_outage && !latest_outage->end; }

  std::optional<bool> up;
  int64_t streak = 0;  // Verdicts in a row that differ from `up`.
  bool streak_good = false;
  Outage streak_origin;  // When the streak began, and why if it is one of failures.
  std::optional<Outage> latest_outage;
};

// As TakeCause, from all the outages of one history.
void TakeCause(const OutageLog& ended, const UpState& state, Outage& outage);

// What the verdicts of a whole ledger give. The outages have no causes.
struct RecountedOutages {
  OutageLog ended;
  UpState state;
};

RecountedOutages RecountOutages(const TimeLedger& ledger, const Policy& policy);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_UP_STATE_H_
