#ifndef SLOPROBE_SLO_MAINTENANCE_WINDOW_H_
#define SLOPROBE_SLO_MAINTENANCE_WINDOW_H_

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "base/labels.h"
#include "base/time.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

struct WeeklyRecurrence {
  bool operator==(const WeeklyRecurrence&) const = default;

  std::vector<absl::Weekday> weekdays;
  Millis at{};  // The local time of day, since midnight.
  Millis length{};
  absl::TimeZone zone = absl::UTCTimeZone();
  WallTime since;
  std::optional<WallTime> until;
};

// Time whose probes count for nothing. It applies to the targets that match both `targets` and
// `labels`; an empty one matches all.
struct MaintenanceWindow {
  bool operator==(const MaintenanceWindow&) const = default;

  std::string reason;
  std::vector<std::string> targets;
  Labels labels;
  std::variant<TimeRange, WeeklyRecurrence> when;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_MAINTENANCE_WINDOW_H_
