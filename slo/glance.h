#ifndef SLOPROBE_SLO_GLANCE_H_
#define SLOPROBE_SLO_GLANCE_H_

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "slo/policy.h"
#include "slo/rules.h"

namespace sloprobe::slo {

// The cause of a latency alert whose probes succeed.
inline constexpr std::string_view kSlowCause = "slow";

// How one name stands at one moment, with no figures. It is cheap enough to take of every target
// for each page of a list.
struct Glance {
  // The most urgent of `alerts`.
  std::optional<Severity> alert() const {
    std::optional<Severity> worst;
    for (const std::optional<Severity> each : alerts.values) {
      if (each && (!worst || each < worst)) worst = each;
    }
    return worst;
  }

  // Whether a parent's outage is, or may yet prove to be, all that is wrong with it.
  bool fails_for_parent() const { return down_by_itself ? !*down_by_itself : !blocked_by.empty(); }
  // Whether it is shown under its cause, and not as an outage of its own.
  bool down_for_parent() const {
    return !excluded && down_by_itself == false && !blocked_by.empty();
  }

  std::optional<bool> up;
  bool excluded = false;
  bool idle = false;
  bool failing = false;  // It is not down, but its last probe failed.
  bool fresh = false;    // It has a verdict from the last three intervals, or the last minute.
  ByIndicator<std::optional<Severity>> alerts;  // The more urgent of those that fire.
  WallTime down_since;                          // Only while it is down.
  // Why it fails or has its alert: a FailureReason's name, kSlowCause or "requests". Empty if not
  // known.
  std::string_view cause;
  std::vector<std::string> blocked_by;  // The parents that block it now.
  // Only while a target with parents is down: whether its failures outside blocked time are enough.
  std::optional<bool> down_by_itself;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_GLANCE_H_
