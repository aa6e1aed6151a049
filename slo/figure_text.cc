#include "slo/figure_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

#include "slo/tally.h"

namespace sloprobe::slo {

std::string FormatAchieved(double availability, Objective objective) {
  int places = 3;
  for (int64_t unit = 10'000; objective.parts_per_billion % unit != 0; unit /= 10) ++places;
  return FormatPercent(availability, places);
}

std::string FormatObjective(Objective objective) {
  return FormatAchieved(objective.ratio(), objective);
}

std::string FormatBudgetLeft(double budget_remaining) { return FormatPercent(budget_remaining, 1); }

std::string FormatBudgetSpent(double share) {
  return share > 0 ? FormatBudgetLeft(-share).substr(1) : "0%";
}

std::string FormatCoverage(double coverage) { return FormatPercent(coverage, 1); }

std::string FormatRoughly(Millis time) {
  using std::chrono::floor;
  if (time == Millis(0)) return "0";
  if (time >= std::chrono::days(1000))
    return fmt::format("{}d", floor<std::chrono::days>(time).count());
  if (time >= std::chrono::hours(1)) return FormatDuration(floor<std::chrono::minutes>(time));
  if (time >= std::chrono::seconds(1)) return FormatDuration(floor<std::chrono::seconds>(time));
  return FormatDuration(time);
}

std::string FormatEvents(double events) {
  if (events < 10) return fmt::format("{:g}", std::floor(events * 10 + 1e-6) / 10);
  std::string text = fmt::format("{:.0f}", std::floor(events + 1e-6));
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string FormatLatency(Duration latency) {
  const bool whole_seconds = latency >= std::chrono::microseconds(999'500);
  const double value = ToSeconds(latency) * (whole_seconds ? 1 : 1000);
  const char* unit = whole_seconds ? "s" : "ms";
  return value < 10 ? fmt::format("{:.2g} {}", value, unit) : fmt::format("{:.0f} {}", value, unit);
}

std::string WindowName(const Window& window) {
  const auto* kind = std::ranges::find(kCalendarKinds, window.kind);
  if (kind == kCalendarKinds.end()) return FormatDuration(window.length);
  return std::string(kCalendarNames[kind - kCalendarKinds.begin()]);
}

std::string WindowAndZone(const Window& window) {
  if (window.kind == Window::Kind::kRolling) return WindowName(window);
  return fmt::format("{} ({})", WindowName(window), window.zone.name());
}

}  // namespace sloprobe::slo
