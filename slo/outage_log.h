#ifndef SLOPROBE_SLO_OUTAGE_LOG_H_
#define SLOPROBE_SLO_OUTAGE_LOG_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure_reason.h"
#include "base/time.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// From the first failure of a streak that took a target down, to the first success of the streak
// that brought it up, or else to the start of a long gap or of idle time.
struct Outage {
  std::string_view error() const { return error_text ? *error_text : std::string_view(); }
  TimeRange range() const { return {start, end.value_or(kAllTime.to)}; }

  WallTime start;
  std::optional<WallTime> end;  // Absent while it lasts.
  bool end_seen = false;        // Whether it ended with a recovery.
  // Both are of the first failure, and absent if that was imported without them.
  std::optional<FailureReason> reason;
  std::shared_ptr<const std::string> error_text;  // Shared between outages that repeat it.
};

// Gives an outage that has no cause that of the first of `sources` which overlaps it and has one.
void TakeCause(std::span<const Outage> sources, Outage& outage);

// Outages in order and apart.
class OutageLog {
 public:
  // `outage` must have an end. It becomes one with those that it overlaps, as it may after the
  // clock stepped back.
  void Add(Outage outage);
  void Add(std::span<const Outage> outages);

  // Those that share time with `range`, not cut to it.
  std::span<const Outage> During(TimeRange range) const;
  std::span<const Outage> all() const { return outages_; }
  bool empty() const { return outages_.empty(); }

 private:
  std::vector<Outage> outages_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_OUTAGE_LOG_H_
