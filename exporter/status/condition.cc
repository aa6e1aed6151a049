#include "exporter/status/condition.h"

#include <cstddef>

namespace sloprobe::exporter {

TargetState StateOf(const slo::Glance& glance) {
  if (glance.excluded) return TargetState::kExcluded;
  if (glance.up == false) return TargetState::kDown;
  return glance.up == true && glance.fresh ? TargetState::kUp : TargetState::kUnknown;
}

std::optional<slo::Severity> FiringSeverity(const slo::Figures& figures) {
  for (const slo::Severity severity : slo::kSeverities) {
    if (figures.alert[static_cast<size_t>(severity)]) return severity;
  }
  return std::nullopt;
}

}  // namespace sloprobe::exporter
