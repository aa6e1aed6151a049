#include "exporter/status/condition.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "slo/calendar.h"
#include "slo/tally.h"

namespace sloprobe::exporter {
namespace {

bool HasFreshVerdict(const slo::History& history, WallTime now) {
  const Millis patience = std::max<Millis>(3 * history.rules().interval, std::chrono::minutes(1));
  const std::optional<WallTime> last = history.ledger(slo::Indicator::kAvailability).last();
  return last && now - *last <= patience;
}

}  // namespace

Condition ReadCondition(const slo::History& history, WallTime now) {
  slo::Standing standing = history.Read(now);
  TargetState state = TargetState::kUnknown;
  if (standing.excluded) {
    state = TargetState::kExcluded;
  } else if (standing.up == false) {
    state = TargetState::kDown;
  } else if (standing.up == true && HasFreshVerdict(history, now)) {
    state = TargetState::kUp;
  }
  return {state, std::move(standing)};
}

std::optional<slo::Severity> FiringSeverity(const slo::Figures& figures) {
  for (const slo::Severity severity : {slo::Severity::kPage, slo::Severity::kTicket}) {
    if (figures.alert[static_cast<size_t>(severity)]) return severity;
  }
  return std::nullopt;
}

std::optional<bool> MeetsObjective(const slo::History& history, const slo::Figures& figures,
                                   WallTime now) {
  const slo::TimeRange so_far = {slo::WindowAt(history.rules().policy->window, now).from,
                                 now + Millis(1)};
  return slo::Met(history.Count(figures.indicator, so_far), figures.objective);
}

std::string WindowName(const slo::Window& window) {
  switch (window.kind) {
    case slo::Window::Kind::kWeek:
      return "week";
    case slo::Window::Kind::kMonth:
      return "month";
    case slo::Window::Kind::kQuarter:
      return "quarter";
    case slo::Window::Kind::kRolling:
      break;
  }
  return FormatDuration(window.length);
}

}  // namespace sloprobe::exporter
