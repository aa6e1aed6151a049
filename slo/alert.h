#ifndef SLOPROBE_SLO_ALERT_H_
#define SLOPROBE_SLO_ALERT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "slo/policy.h"
#include "slo/tally.h"

namespace sloprobe::slo {

inline constexpr std::array<Severity, 2> kSeverities = {Severity::kPage, Severity::kTicket};

constexpr std::string_view Name(Severity severity) {
  return severity == Severity::kPage ? "page" : "ticket";
}

// False for a tier that is dropped because its long window exceeds the SLO window.
bool Fits(const Tier& tier, const Window& window);

// The windows of the tiers that fit, rising and each once: of one severity, or else of both.
std::vector<Millis> TierWindows(const Policy& policy, std::optional<Severity> severity = {});

struct AlertState {
  bool operator==(const AlertState&) const = default;

  bool firing = false;
  size_t rung = 0;  // Of the ladder, when it last fired.
  std::optional<WallTime> cleared;
};

// The alert of one severity on one SLO. It borrows `policy` and `probes`.
class AlertRule {
 public:
  AlertRule(const Policy& policy, Objective objective, Severity severity, const LedgerView& probes);

  // The state after the good or bad probe stamped `now`. Later probes have no say.
  AlertState Step(AlertState state, WallTime now) const;

  // Between probes a damped alert keeps its state, while a workbook one follows the clock.
  bool Firing(const AlertState& state, WallTime now) const;

  // Whether good probes alone, from `now` on, could never make it fire.
  bool Quiet(WallTime now) const;

 private:
  bool Uses(const Tier& tier) const;
  bool BurnsAbove(Millis window, int64_t factor_thousandths, WallTime now) const;
  bool IsMet(const Tier& tier, const AlertState& state, WallTime now) const;
  bool WorkbookFires(WallTime now) const;
  AlertState StepDamped(AlertState state, WallTime now) const;

  const Policy& policy_;
  Objective objective_;
  Severity severity_;
  const LedgerView& probes_;
  Millis first_window_{};  // Zero if no tier is left.
  int64_t floor_thousandths_ = 0;
};

struct AlertSpan {
  bool operator==(const AlertSpan&) const = default;

  Severity severity = Severity::kPage;
  WallTime start;
  std::optional<WallTime> end;  // Absent if it still fires at the end of the range asked for.
};

// The alerts that `policy` gives on `probes` and that share time with `range`, by start. The replay
// begins at the oldest probe, so a start may lie before the range. Excluded time interrupts an
// alert, as it does the exported one. Quiet stretches cost nothing.
std::vector<AlertSpan> ReplayAlerts(const Policy& policy, Objective objective,
                                    const LedgerView& probes, TimeRange range);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ALERT_H_
