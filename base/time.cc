#include "base/time.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/time/time.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration length;
};

// FormatDuration writes with the first seven.
constexpr std::array<TimeUnit, 10> kTimeUnits = {{
    {"d", std::chrono::days(1)},
    {"h", std::chrono::hours(1)},
    {"m", std::chrono::minutes(1)},
    {"s", std::chrono::seconds(1)},
    {"ms", Millis(1)},
    {"us", std::chrono::microseconds(1)},
    {"ns", Duration(1)},
    {"w", std::chrono::weeks(1)},
    {"\u00b5s", std::chrono::microseconds(1)},
    {"\u03bcs", std::chrono::microseconds(1)},
}};
constexpr size_t kWrittenTimeUnits = 7;
constexpr Duration kLongestDuration = std::chrono::years(100);

std::string_view TakePrefix(std::string_view& text, size_t length) {
  const std::string_view prefix = text.substr(0, length);
  text.remove_prefix(prefix.size());
  return prefix;
}

// `number` is digits with an optional point. Integers keep "0.1s" exact.
std::optional<Duration> ScaleByUnit(std::string_view number, Duration unit) {
  const std::string_view whole = TakePrefix(number, number.find('.'));
  const std::optional<int64_t> count = whole.empty() ? 0 : ParseInteger(whole);
  if (!count || *count > kLongestDuration / unit) return std::nullopt;
  Duration total = *count * unit;
  TakePrefix(number, 1);
  for (const char digit : number) {
    unit /= 10;
    total += (digit - '0') * unit;
  }
  return total;
}

bool IsDecimalNumber(std::string_view number) {
  return std::ranges::count(number, '.') <= 1 && !number.empty() && number != ".";
}

}  // namespace

absl::StatusOr<Duration> ParseDuration(std::string_view text) {
  constexpr std::string_view kNumeric = "0123456789.";
  text = Trim(text);
  if (text == "0") return Duration::zero();
  if (text.starts_with('-')) return Invalid("{} must not be negative", Quote(text));
  if (IsDecimalNumber(text) && text.find_first_not_of(kNumeric) == std::string_view::npos) {
    return Invalid("{0} needs a unit, such as {0}s", text);
  }
  Duration total{};
  std::string_view rest = text;
  do {
    const std::string_view number = TakePrefix(rest, rest.find_first_not_of(kNumeric));
    const std::string_view name = Trim(TakePrefix(rest, rest.find_first_of(kNumeric)));
    // "1M" could mean a month, so it is the one unit whose case matters.
    const auto* unit = std::ranges::find(kTimeUnits, ToLower(name), &TimeUnit::name);
    if (!IsDecimalNumber(number) || unit == kTimeUnits.end() || name == "M") {
      return Invalid("{} is not a duration; write a number and ms, s, m, h, d or w, such as 10s",
                     Quote(text));
    }
    const std::optional<Duration> part = ScaleByUnit(number, unit->length);
    if (!part || total + *part > kLongestDuration) {
      return Invalid("{} is longer than 100 years", Quote(text));
    }
    total += *part;
  } while (!rest.empty());
  return total;
}

std::string FormatDuration(Duration span) {
  if (span == Duration::zero()) return "0s";
  if (span < Duration::zero()) return "-" + FormatDuration(-span);
  std::string text;
  for (size_t i = 0; i < kWrittenTimeUnits; ++i) {
    const TimeUnit& unit = kTimeUnits[i];
    if (span >= unit.length) text += fmt::format("{}{}", span / unit.length, unit.name);
    span %= unit.length;
  }
  return text;
}

std::string WithTForSpace(std::string_view time) {
  constexpr size_t kDateLength = sizeof "2026-11-03" - 1;
  std::string text(time);
  if (text.size() > kDateLength && text[kDateLength] == ' ') text[kDateLength] = 'T';
  return text;
}

absl::StatusOr<WallTime> ParseTime(std::string_view text) {
  absl::Time time;
  // Abseil also reads "infinite-future", which the range check refuses.
  if (!absl::ParseTime(absl::RFC3339_full, WithTForSpace(Trim(text)), &time, nullptr) ||
      time < absl::UnixEpoch() || time > absl::UnixEpoch() + absl::Hours(24 * 365 * 200)) {
    return Invalid("{} is not a time; write it with a zone, such as 2026-11-03T22:00:00Z",
                   Quote(text));
  }
  return WallTime(Millis(absl::ToUnixMillis(time)));
}

std::string FormatTime(WallTime time) {
  const int64_t millis = time.time_since_epoch().count();
  return absl::FormatTime(millis % 1000 == 0 ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%dT%H:%M:%E3SZ",
                          absl::FromUnixMillis(millis), absl::UTCTimeZone());
}

}  // namespace sloprobe
