#ifndef SLOPROBE_SLO_REPORT_SPAN_H_
#define SLOPROBE_SLO_REPORT_SPAN_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/time.h"
#include "slo/attainment.h"
#include "slo/policy.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// As typed. Any may be empty.
struct SpanRequest {
  std::string month;  // "2026-11", or "last".
  std::string from;   // A date, a time, or a span before now.
  std::string to;
  std::string timezone;  // A SpanChoice also takes "slo".
  bool window = false;   // Only for a SpanChoice.
};

// The time that a report covers.
struct Span {
  bool partial() const { return range.to < period_end; }
  Period period() const { return window ? Period::Of(*window, now) : Period::Of(range); }

  TimeRange range;      // Not empty, and ends no later than the millisecond of now.
  WallTime period_end;  // The end that was asked for.
  absl::TimeZone zone = absl::UTCTimeZone();
  WallTime now;
  std::optional<Window> window;  // If it is an SLO's own.
};

// With nothing asked for it is this month so far, in UTC. The error names the parameter.
absl::StatusOr<Span> ParseSpan(const SpanRequest& request, WallTime now);

// The span of each SLO in a report: one for all, the same dates in each one's zone, or each one's
// own window.
class SpanChoice {
 public:
  static absl::StatusOr<SpanChoice> Parse(const SpanRequest& request, WallTime now);
  explicit SpanChoice(const Span& for_all) : plain_(for_all) {}

  // It fails for a local time that the SLO's zone skips or repeats.
  absl::StatusOr<Span> For(const Window& window) const;
  // What an SLO with the default window and zone would have.
  const Span& plain() const { return plain_; }

 private:
  Span plain_;
  SpanRequest request_;
  bool own_zones_ = false;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_SPAN_H_
