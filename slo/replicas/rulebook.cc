#include "slo/replicas/rulebook.h"

#include <memory>
#include <utility>
#include <vector>

namespace sloprobe::slo {

Rules Rulebook::For(std::string_view name, const Rules& stored) const {
  if (!stored.composition) {
    if (const auto own = targets.find(name); own != targets.end()) return own->second;
    if (!stored.configured()) return defaults;
  }
  Rules rules = stored;
  rules.maintenance = defaults.maintenance;
  if (objective && !stored.composition && !stored.counts_requests()) {
    Policy policy = *rules.policy;
    policy.objective = *objective;
    rules.policy = std::make_shared<const Policy>(std::move(policy));
  }
  return rules;
}

void Rulebook::AddMaintenanceOf(const Catalog& catalog) {
  if (catalog.configured.empty()) return;
  Catalog joined = {.configured = catalog.configured};
  if (defaults.maintenance) joined.Add({.configured = *defaults.maintenance});
  defaults.maintenance = std::make_shared<const std::vector<MaintenanceWindow>>(joined.configured);
}

}  // namespace sloprobe::slo
