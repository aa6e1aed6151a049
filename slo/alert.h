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
  // The state once a long gap has begun at `time`.
  AlertState AfterGap(WallTime time) const {
    return firing ? AlertState{false, rung, time} : *this;
  }

  bool firing = false;
  size_t rung = 0;  // Of the ladder, when it last fired.
  std::optional<WallTime> cleared;
};

using AlertStates = std::array<AlertState, kSeverities.size()>;  // By Severity.

// The alert of one severity on one SLO, as docs/slos.md describes it. The rule has no state of its
// own: it is given a state and a moment, reads the verdicts up to that moment, and gives the next
// state. The live alert and a report's replay therefore run the same code. It borrows `policy` and
// `verdicts`.
class AlertRule {
 public:
  AlertRule(const Policy& policy, Objective objective, Severity severity,
            const LedgerView& verdicts);

  // The state after the good or bad verdict stamped `now`. Later verdicts have no say.
  AlertState Step(AlertState state, WallTime now) const;
  // For a workbook alert, which follows the clock between verdicts. A damped one keeps its state.
  bool FiresAt(WallTime now) const;

  // False only if no verdict stamped in `stamps` changes `state`. It is exact for one millisecond,
  // and more cautious the longer the range.
  bool MayChange(const AlertState& state, TimeRange stamps) const;
  // Whether the verdict stamped `now` leaves it clear, whatever its state was.
  bool ClearsAnyState(WallTime now) const;
  // How far back the rule looks, and for how long a clearing bears on what follows.
  Millis longest_window() const { return longest_window_; }
  Millis memory() const { return damped() ? longest_window_ : Millis(0); }

 private:
  // Which bound to take of what a window weighs as its end moves through a range of stamps.
  enum class Bound { kBest, kWorst };

  bool damped() const { return policy_.alerts.style == AlertPolicy::Style::kDamped; }
  bool Uses(const Tier& tier) const;
  Weights Weigh(Millis window, TimeRange stamps, Bound bound) const;
  bool BurnsAbove(Millis window, int64_t factor_thousandths, TimeRange stamps, Bound bound) const;
  bool MayBeMet(const Tier& tier, const AlertState& state, TimeRange stamps) const;
  bool WorkbookFires(TimeRange stamps, Bound bound) const;

  const Policy& policy_;
  Objective objective_;
  Severity severity_;
  const LedgerView& verdicts_;
  Millis first_window_{};  // Zero if no tier is left.
  Millis longest_window_{};
  int64_t floor_thousandths_ = 0;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ALERT_H_
