#ifndef SLOPROBE_SLO_REPORT_SUGGESTION_H_
#define SLOPROBE_SLO_REPORT_SUGGESTION_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "slo/history.h"
#include "slo/policy.h"

namespace sloprobe::slo {

// How a history would have done under one objective.
struct ObjectiveTrial {
  Objective objective;
  size_t months = 0;  // Those of the Suggestion, and any thinner one that overspent.
  size_t months_met = 0;
  size_t pages = 0;
  bool held = false;  // Whether the history speaks for it.
};

struct Suggestion {
  TimeRange range;  // From the oldest verdict to the end of the newest.
  Millis covered{};
  size_t months = 0;  // Calendar months in the SLO's zone, at least half of which has verdicts.
  std::vector<ObjectiveTrial> trials;  // Rising.
  std::optional<Percentiles> latency;
  // The present policy, with the strictest objective that held. Absent if none did, or under a day
  // is known.
  std::optional<Policy> policy;
  std::vector<std::string> notes;
};

// Tries the usual objectives, and the present one, on a history that holds its whole past. An
// objective held if every month met it, and no part of a month spent a whole month's budget.
// With no month to go by, the history as a whole must have met it.
Suggestion Suggest(History history, WallTime now);

// The `slo` block of a configuration, less the alerts and thresholds.
std::string SloBlock(const Policy& policy);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_SUGGESTION_H_
