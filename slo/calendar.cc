#include "slo/calendar.h"

#include <chrono>

namespace sloprobe::slo {
namespace {

TimeRange DaysRange(absl::CivilDay from, absl::CivilDay to, absl::TimeZone zone) {
  return {StartOfDay(from, zone), StartOfDay(to, zone)};
}

TimeRange PeriodOf(absl::CivilDay day, const Window& window) {
  const absl::CivilMonth month(day);
  if (window.kind == Window::Kind::kMonth) return MonthRange(month, window.zone);
  if (window.kind == Window::Kind::kQuarter) {
    const absl::CivilMonth first = month - (month.month() - 1) % 3;
    return DaysRange(first, first + 3, window.zone);
  }
  const absl::CivilDay monday = absl::PrevWeekday(day + 1, absl::Weekday::monday);
  return DaysRange(monday, monday + 7, window.zone);
}

}  // namespace

absl::CivilDay LocalDay(WallTime time, absl::TimeZone zone) {
  return absl::ToCivilDay(ToAbsl(time), zone);
}

WallTime StartOfDay(absl::CivilDay day, absl::TimeZone zone) {
  return FromAbsl(absl::FromCivil(day, zone));
}

TimeRange MonthRange(absl::CivilMonth month, absl::TimeZone zone) {
  return DaysRange(month, month + 1, zone);
}

TimeRange WindowAt(const Window& window, WallTime now) {
  if (window.kind == Window::Kind::kRolling) return Trailing(window.length, now);
  const absl::CivilDay day = LocalDay(now, window.zone);
  const TimeRange period = PeriodOf(day, window);
  // Clocks that go back just after midnight show yesterday once more.
  return period.Contains(now) ? period : PeriodOf(day + 1, window);
}

Millis NominalLength(const Window& window) {
  switch (window.kind) {
    case Window::Kind::kWeek:
      return std::chrono::days(7);
    case Window::Kind::kMonth:
      return std::chrono::days(31);
    case Window::Kind::kQuarter:
      return std::chrono::days(92);
    case Window::Kind::kRolling:
      break;
  }
  return window.length;
}

}  // namespace sloprobe::slo
