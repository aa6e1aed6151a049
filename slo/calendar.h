#ifndef SLOPROBE_SLO_CALENDAR_H_
#define SLOPROBE_SLO_CALENDAR_H_

#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "base/time.h"
#include "slo/policy.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

inline absl::Time ToAbsl(WallTime time) {
  return absl::FromUnixMillis(time.time_since_epoch().count());
}
inline WallTime FromAbsl(absl::Time time) { return WallTime(Millis(absl::ToUnixMillis(time))); }

absl::CivilDay LocalDay(WallTime time, absl::TimeZone zone);

// The first moment of `day`, also where a change of the clocks skips or repeats midnight.
WallTime StartOfDay(absl::CivilDay day, absl::TimeZone zone);

TimeRange MonthRange(absl::CivilMonth month, absl::TimeZone zone);

// The whole of `window` at `now`: the trailing length, or the week (from Monday), month or quarter
// that holds `now`.
TimeRange WindowAt(const Window& window, WallTime now);

// The length of a rolling window, else 7, 31 or 92 days. A change of the clocks may add to a
// period.
Millis NominalLength(const Window& window);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_CALENDAR_H_
