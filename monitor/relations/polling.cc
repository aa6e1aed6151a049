#include "monitor/relations/polling.h"

#include <algorithm>

#include "base/log.h"
#include "base/status.h"

namespace sloprobe::monitor {

WallTime LookAgainAt(WallTime expected, Millis interval, WallTime now) {
  constexpr Millis kShortestPause{100};
  constexpr Millis kLongestPause = std::chrono::seconds(1);
  if (expected > now) return expected;
  return now + (interval == Millis(0) ? kLongestPause
                                      : std::clamp(interval / 10, kShortestPause, kLongestPause));
}

bool IsWithinReach(const slo::Relative& relative, const slo::CopySource& source) {
  const slo::Relative* const root = &relative;
  return std::ranges::all_of(slo::SourcesOf({&root, 1}), [&](const slo::Relative* each) {
    return each->is_composite() || source.Reaches(each->name);
  });
}

bool ReadOrLog(slo::Deriver& deriver, std::span<const slo::Relative* const> roots) {
  const absl::Status status = deriver.Read(roots);
  if (!status.ok()) {
    Log(LogLevel::kError, "cannot read the past of a member or a parent; it is unknown for now",
        {{"target", roots.front()->name}, {"error", Message(status)}});
  }
  return status.ok();
}

}  // namespace sloprobe::monitor
