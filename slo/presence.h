#ifndef SLOPROBE_SLO_PRESENCE_H_
#define SLOPROBE_SLO_PRESENCE_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "slo/time_range.h"

namespace sloprobe::slo {

// When a target had been removed, as opposed to going unprobed. A composite that chooses by labels
// does without such a member, where an unprobed one would leave it unknown.
struct Presence {
  // The state is written whole at every change, so only the latest are remembered.
  static constexpr size_t kMostKept = 100;

  // It has a verdict again. False if it had not gone.
  bool Return(WallTime time) {
    if (!gone_since) return false;
    AddAbsences({{*std::exchange(gone_since, std::nullopt), time}});
    return true;
  }

  void AddAbsences(const std::vector<TimeRange>& more) {
    away = Unite(away, more);
    if (away.size() > kMostKept) away.erase(away.begin(), away.end() - kMostKept);
  }

  std::optional<WallTime> gone_since;
  std::vector<TimeRange> away;  // Earlier times, as Unite gives them.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_PRESENCE_H_
