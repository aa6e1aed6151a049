#ifndef SLOPROBE_MONITOR_RELATIONS_POLLING_H_
#define SLOPROBE_MONITOR_RELATIONS_POLLING_H_

#include <span>

#include "base/time.h"
#include "slo/derived/deriver.h"

namespace sloprobe::monitor {

// What following composites and following parents have in common.

inline constexpr WallTime kAtOnce = slo::kAllTime.from;
inline constexpr Millis kPauseAfterReadError = std::chrono::seconds(30);

// However often discovery changes something, linking anew takes no more than this share of the
// time, and nor does deriving one composite anew.
inline constexpr int kUpkeepTakesOneIn = 20;

// When to look for a verdict that is expected at `expected`, or was and has not come.
WallTime LookAgainAt(WallTime expected, Millis interval, WallTime now);

// Whether every store that bears on `relative` has answered.
bool IsWithinReach(const slo::Relative& relative, const slo::CopySource& source);

// False, with an error in the log, if the store cannot be read.
bool ReadOrLog(slo::Deriver& deriver, std::span<const slo::Relative* const> roots);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_RELATIONS_POLLING_H_
