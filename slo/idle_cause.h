#ifndef SLOPROBE_SLO_IDLE_CAUSE_H_
#define SLOPROBE_SLO_IDLE_CAUSE_H_

#include <array>
#include <cstddef>
#include <string_view>

namespace sloprobe::slo {

// Why a subject was not meant to run. The last is for composites, and so is never stored.
enum class IdleCause { kScaledToZero, kStarting, kMembersExcluded };

constexpr std::string_view Name(IdleCause cause) {
  constexpr std::array<std::string_view, 3> kNames = {"scaled to zero", "starting",
                                                      "all members excluded"};
  return kNames[static_cast<size_t>(cause)];
}

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_IDLE_CAUSE_H_
