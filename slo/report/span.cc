#include "slo/report/span.h"

#include <algorithm>
#include <chrono>
#include <string_view>

#include "absl/time/civil_time.h"
#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "slo/calendar.h"
#include "slo/report/moment.h"
#include "slo/time_zone.h"

namespace sloprobe::slo {
namespace {

absl::StatusOr<TimeRange> ParseMonth(std::string_view text, absl::TimeZone zone, WallTime now) {
  text = Trim(text);
  absl::CivilMonth month(LocalDay(now, zone));
  if (EqualsIgnoreCase(text, "last")) return MonthRange(month - 1, zone);
  if (!text.empty() && (!absl::ParseCivilTime(std::string(text), &month) || month.year() < 1970 ||
                        month.year() > 2170)) {
    return AboutField(
        "month",
        Invalid("month: {} is not a month; write it such as 2026-11, or last", Quote(text)));
  }
  return MonthRange(month, zone);
}

absl::StatusOr<WallTime> ParseEdge(std::string_view name, std::string_view text,
                                   absl::TimeZone zone, WallTime now) {
  if (Trim(text).empty() || EqualsIgnoreCase(Trim(text), "now")) return now;
  if (const absl::StatusOr<Duration> ago = ParseDuration(text); ago.ok() && Trim(text) != "0") {
    return std::max(now - std::chrono::floor<Millis>(*ago), WallTime());
  }
  absl::StatusOr<WallTime> time = MomentReader({.zone = zone, .whole_days = true}).Read(text);
  if (!time.ok()) return AboutField(name, Invalid("{}: {}", name, Message(time.status())));
  return time;
}

absl::StatusOr<TimeRange> ParsePeriod(const SpanRequest& request, absl::TimeZone zone,
                                      WallTime now) {
  if (request.from.empty() && request.to.empty()) return ParseMonth(request.month, zone, now);
  if (!request.month.empty())
    return AboutField("month", Invalid("give a month, or from and to, but not both"));
  if (request.from.empty()) return AboutField("from", Invalid("to needs from"));
  const absl::StatusOr<WallTime> from = ParseEdge("from", request.from, zone, now);
  const absl::StatusOr<WallTime> to = ParseEdge("to", request.to, zone, now);
  if (!from.ok()) return from.status();
  if (!to.ok()) return to.status();
  if (request.to.empty() && *from > now) return TimeRange{*from, *from + Millis(1)};
  if (*from >= *to) {
    return AboutField(
        "from", Invalid("from ({}) must be before to ({})", FormatTime(*from), FormatTime(*to)));
  }
  return TimeRange{*from, *to};
}

absl::StatusOr<absl::TimeZone> ParseZone(std::string_view text) {
  if (text.empty()) return absl::UTCTimeZone();
  absl::StatusOr<absl::TimeZone> zone = ParseTimeZone(Trim(text));
  if (!zone.ok()) return AboutField("timezone", Invalid("timezone: {}", Message(zone.status())));
  return zone;
}

// A period that has not begun, or begins in this very millisecond, holds its first one.
absl::StatusOr<Span> SpanIn(absl::TimeZone zone, const SpanRequest& request, WallTime now) {
  const absl::StatusOr<TimeRange> period = ParsePeriod(request, zone, now);
  if (!period.ok()) return period.status();
  const WallTime end = std::min(period->to, std::max(now, period->from + Millis(1)));
  return Span{{period->from, end}, period->to, zone, now};
}

absl::Status CheckBegun(const Span& span, const SpanRequest& request) {
  if (span.range.from <= span.now) return absl::OkStatus();
  if (request.from.empty())
    return AboutField("month", Invalid("{} has not come yet", Trim(request.month)));
  return AboutField("from", Invalid("{} has not come yet", FormatTime(span.range.from)));
}

Span SpanOf(const Window& window, absl::TimeZone shown_in, WallTime now) {
  return {Period::Of(window, now).so_far, WindowAt(window, now).to, shown_in, now, window};
}

}  // namespace

absl::StatusOr<Span> ParseSpan(const SpanRequest& request, WallTime now) {
  const absl::StatusOr<absl::TimeZone> zone = ParseZone(request.timezone);
  if (!zone.ok()) return zone.status();
  absl::StatusOr<Span> span = SpanIn(*zone, request, now);
  if (!span.ok()) return span;
  if (absl::Status begun = CheckBegun(*span, request); !begun.ok()) return begun;
  return span;
}

absl::StatusOr<SpanChoice> SpanChoice::Parse(const SpanRequest& request, WallTime now) {
  if (request.window && !(request.month + request.from + request.to).empty()) {
    return AboutField("window",
                      Invalid("window is each SLO's own span, so give no month, from or to"));
  }
  const bool own_zones = EqualsIgnoreCase(Trim(request.timezone), "slo") ||
                         (request.window && request.timezone.empty());
  const absl::StatusOr<absl::TimeZone> zone = ParseZone(own_zones ? "" : request.timezone);
  if (!zone.ok()) return zone.status();
  const absl::StatusOr<Span> plain =
      request.window ? SpanOf({}, *zone, now) : SpanIn(*zone, request, now);
  if (!plain.ok()) return plain.status();
  // It is enough that it has begun in the zone that is furthest ahead.
  const absl::StatusOr<Span> earliest =
      own_zones && !request.window ? SpanIn(absl::FixedTimeZone(14 * 3600), request, now) : plain;
  if (!earliest.ok() || !CheckBegun(*earliest, request).ok()) {
    if (absl::Status begun = CheckBegun(*plain, request); !begun.ok()) return begun;
  }

  SpanChoice choice(*plain);
  choice.request_ = request;
  choice.own_zones_ = own_zones;
  return choice;
}

absl::StatusOr<Span> SpanChoice::For(const Window& window) const {
  const absl::TimeZone zone = own_zones_ ? window.zone : plain_.zone;
  if (request_.window) return SpanOf(window, zone, plain_.now);
  if (zone == plain_.zone) return plain_;
  absl::StatusOr<Span> span = SpanIn(zone, request_, plain_.now);
  if (span.ok()) return span;
  return AboutField(FieldOf(span.status()),
                    Invalid("in an SLO's zone, {}: {}", zone.name(), Message(span.status())));
}

}  // namespace sloprobe::slo
