#ifndef SLOPROBE_SLO_FIGURE_TEXT_H_
#define SLOPROBE_SLO_FIGURE_TEXT_H_

#include <string>

#include "base/time.h"
#include "slo/policy.h"

namespace sloprobe::slo {

// Figures as people read them. Each has one rounding, here, for reports and badges; the status
// page and the dashboards repeat it. Percentages are rounded so that none flatters.

// Below this, a figure is shown with its coverage.
inline constexpr double kThinCoverage = 0.95;
// Below this, good news is not shown as such.
inline constexpr double kScantCoverage = 0.5;

// With enough places that a missed objective never reads as met, nor a met one as missed.
std::string FormatAchieved(double availability, Objective objective);
std::string FormatObjective(Objective objective);
std::string FormatBudgetLeft(double budget_remaining);
// Rounded up, so that what is spent and what is left add up to 100%.
std::string FormatBudgetSpent(double share);
std::string FormatCoverage(double coverage);

// "1d2h55m", "43m12s", "250ms", "0".
std::string FormatRoughly(Millis time);
// "1,234,567", "0.4".
std::string FormatEvents(double events);
// "4.5 ms", "405 ms", "1.2 s".
std::string FormatLatency(Duration latency);

// "30d", or "week", "month" or "quarter".
std::string WindowName(const Window& window);
// The same, and for a calendar window its zone: "month (Europe/Berlin)".
std::string WindowAndZone(const Window& window);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_FIGURE_TEXT_H_
