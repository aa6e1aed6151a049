#ifndef SLOPROBE_SLO_MINUTE_COUNT_H_
#define SLOPROBE_SLO_MINUTE_COUNT_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "slo/ledger.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

inline constexpr Millis kMinute = std::chrono::minutes(1);

// The events of one whole minute, as Amounts count them. Where two counters were not read at the
// same instant, `bad` may be below zero or above `total`; a neighbouring minute makes up for it.
struct MinuteCount {
  // A hundred billion events. Neither count is further from zero.
  static constexpr int64_t kLargest = 100'000'000'000 * Amount::kOneEvent;

  bool operator==(const MinuteCount&) const = default;

  TimeRange span() const { return {minute, minute + kMinute}; }

  WallTime minute;
  int64_t total = 0;
  int64_t bad = 0;
};

// Lists of minutes are in order, and have each once.

// Those that are stamped in `range`.
std::span<const MinuteCount> MinutesIn(std::span<const MinuteCount> minutes, TimeRange range);

// The time that they cover, as Unite gives it.
std::vector<TimeRange> TimeOf(std::span<const MinuteCount> minutes);

// Their form in memory and in the store: about two bytes for a minute without errors.
std::string PackMinutes(std::span<const MinuteCount> minutes);
// Absent if the bytes are bad.
std::optional<std::vector<MinuteCount>> UnpackMinutes(std::string_view bytes);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_MINUTE_COUNT_H_
