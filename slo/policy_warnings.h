#ifndef SLOPROBE_SLO_POLICY_WARNINGS_H_
#define SLOPROBE_SLO_POLICY_WARNINGS_H_

#include <string>
#include <vector>

#include "base/time.h"
#include "slo/policy.h"

namespace sloprobe::slo {

// The shortest that a configuration may give.
inline constexpr Millis kShortestInterval{100};

// What keeps the alerts of a valid policy from working as meant, each with a value that would work.
// The texts name no target and no place.
std::vector<std::string> PolicyWarnings(const Policy& policy, Millis interval);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_POLICY_WARNINGS_H_
