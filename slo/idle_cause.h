#ifndef SLOPROBE_SLO_IDLE_CAUSE_H_
#define SLOPROBE_SLO_IDLE_CAUSE_H_

#include <string_view>

namespace sloprobe::slo {

// Why a subject was not meant to run.
enum class IdleCause { kScaledToZero, kStarting };

constexpr std::string_view Name(IdleCause cause) {
  return cause == IdleCause::kScaledToZero ? "scaled to zero" : "starting";
}

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_IDLE_CAUSE_H_
