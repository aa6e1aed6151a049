#ifndef SLOPROBE_SLO_REPORT_PROGRAM_TEXT_H_
#define SLOPROBE_SLO_REPORT_PROGRAM_TEXT_H_

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

// What CSV and JSON write alike.

template <typename Value>
std::string ValueOr(const std::optional<Value>& value, std::string_view absent) {
  return value ? fmt::format("{}", *value) : std::string(absent);
}

// Not through Duration, which a span of three centuries would overflow.
inline double InSeconds(Millis time) { return static_cast<double>(time.count()) / 1000; }

inline std::string SecondsOr(Amount amount, const SloReport& slo, std::string_view absent) {
  return ValueOr(SecondsOf(amount, slo.counting), absent);
}

inline std::string EventsOr(Amount amount, const SloReport& slo, std::string_view absent) {
  return ValueOr(EventsOf(amount, slo.counting), absent);
}

inline std::optional<double> ThresholdSeconds(const SloReport& slo) {
  return slo.threshold ? std::optional(ToSeconds(*slo.threshold)) : std::nullopt;
}

// Their times are in UTC, so the zone that matters is the one that placed the span.
inline std::string ZoneOfRow(const SloReport& slo) {
  const std::optional<Window>& window = slo.span.window;
  return (window ? window->zone : slo.span.zone).name();
}

// They stand on the availability row alone.
inline std::optional<Percentiles> PercentilesOfRow(const SloReport& slo) {
  return slo.indicator == Indicator::kAvailability ? slo.latency : std::nullopt;
}

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_PROGRAM_TEXT_H_
