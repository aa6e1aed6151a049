#ifndef SLOPROBE_MONITOR_TRANSITION_LOG_H_
#define SLOPROBE_MONITOR_TRANSITION_LOG_H_

#include <string>
#include <string_view>

#include "slo/history.h"

namespace sloprobe::monitor {

// Logs that a target or a composite went up or down, or that an alert began or ended. `reason` and
// `last_verdict` say what its newest verdict was.
void LogTransitions(const std::string& name, const slo::Transitions& changes,
                    std::string_view reason, std::string_view last_verdict);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_TRANSITION_LOG_H_
