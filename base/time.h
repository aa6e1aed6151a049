#ifndef SLOPROBE_BASE_TIME_H_
#define SLOPROBE_BASE_TIME_H_

#include <chrono>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sloprobe {

// Measured spans are Durations. Schedules and ledgers count whole Millis, so that sums are exact.
using Duration = std::chrono::nanoseconds;
using Millis = std::chrono::milliseconds;
using WallTime = std::chrono::sys_time<Millis>;
using SteadyTime = std::chrono::steady_clock::time_point;

constexpr double ToSeconds(Duration span) { return std::chrono::duration<double>(span).count(); }

constexpr double ToUnixSeconds(WallTime time) {
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

// Reads "250ms", "1h30m", "1.5s", "30d" or "4w". The error says how to mend the text.
absl::StatusOr<Duration> ParseDuration(std::string_view text);

// The shortest text that ParseDuration reads back: "5m", "1h30m", "30d", "250ms".
std::string FormatDuration(Duration span);

// Reads RFC 3339, which requires a zone: "2026-11-03T22:00:00Z".
absl::StatusOr<WallTime> ParseTime(std::string_view text);

// RFC 3339 in UTC, with milliseconds only when there are some.
std::string FormatTime(WallTime time);
// RFC 3339 allows a space for the T after the date, and `date --rfc-3339` prints one.
std::string WithTForSpace(std::string_view time);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_TIME_H_
