#ifndef SLOPROBE_SLO_POLICY_H_
#define SLOPROBE_SLO_POLICY_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "base/time.h"

namespace sloprobe::slo {

// Objectives and factors are integers, so that no rounding decides a tie.
struct Objective {
  static constexpr int64_t kWhole = 1'000'000'000;

  double ratio() const { return static_cast<double>(parts_per_billion) / kWhole; }
  bool operator==(const Objective&) const = default;

  int64_t parts_per_billion = 999'000'000;  // Above 0 and below kWhole.
};

// The span that an SLO is judged over: the last `length`, or the current calendar period.
struct Window {
  enum class Kind { kRolling, kWeek, kMonth, kQuarter };

  bool operator==(const Window&) const = default;

  Kind kind = Kind::kRolling;
  Millis length = std::chrono::days(30);  // Only for kRolling.
  absl::TimeZone zone = absl::UTCTimeZone();
};

// The calendar kinds, and at the same index the name of each in a configuration and in every view.
inline constexpr std::array kCalendarKinds = {Window::Kind::kWeek, Window::Kind::kMonth,
                                              Window::Kind::kQuarter};
inline constexpr std::array<std::string_view, 3> kCalendarNames = {"week", "month", "quarter"};

enum class Severity { kPage, kTicket };

struct Tier {
  bool operator==(const Tier&) const = default;

  Severity severity = Severity::kPage;
  Millis short_window{};
  Millis long_window{};
  int64_t factor_thousandths = 0;
};

struct AlertPolicy {
  enum class Style { kDamped, kWorkbook };

  bool operator==(const AlertPolicy&) const = default;

  Style style = Style::kDamped;
  int min_failures = 3;
  // The SRE Workbook's. A tier whose long window exceeds the SLO window is ignored.
  std::vector<Tier> tiers = {
      {Severity::kPage, std::chrono::minutes(5), std::chrono::hours(1), 14'400},
      {Severity::kPage, std::chrono::minutes(30), std::chrono::hours(6), 6'000},
      {Severity::kTicket, std::chrono::hours(2), std::chrono::days(1), 3'000},
      {Severity::kTicket, std::chrono::hours(6), std::chrono::days(3), 1'000},
  };
};

struct LatencyObjective {
  bool operator==(const LatencyObjective&) const = default;

  Duration threshold{};
  Objective objective;
};

// What an SLO weighs: time, or else events, which are counted exactly, estimated, or known only as
// the share of each minute's that was bad. The numbers are stored.
enum class Counting { kTime, kExact, kEstimated, kRatio };

constexpr bool IsEstimated(Counting counting) { return counting >= Counting::kEstimated; }

// All that decides how one target's probes are judged.
struct Policy {
  bool operator==(const Policy&) const = default;

  Objective objective;
  std::optional<LatencyObjective> latency;
  Window window;
  AlertPolicy alerts;
  int failure_threshold = 3;
  int success_threshold = 1;
  Millis startup_grace{};
  Counting counting = Counting::kTime;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_POLICY_H_
