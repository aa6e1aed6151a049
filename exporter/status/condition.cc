#include "exporter/status/condition.h"

namespace sloprobe::exporter {

TargetState StateOf(const slo::Glance& glance) {
  if (glance.excluded) return TargetState::kExcluded;
  if (glance.up == false) return TargetState::kDown;
  return glance.up == true && glance.fresh ? TargetState::kUp : TargetState::kUnknown;
}

}  // namespace sloprobe::exporter
