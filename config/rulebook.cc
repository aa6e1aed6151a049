#include "config/rulebook.h"

#include <memory>
#include <utility>
#include <vector>

#include "config/target_rules.h"

namespace sloprobe::config {

slo::Rulebook MakeRulebook(const Config& config, const TargetList& targets) {
  const Target& plain = config.defaults->plan.target;
  const auto maintenance =
      std::make_shared<const std::vector<slo::MaintenanceWindow>>(config.maintenance);
  const auto with_maintenance = [&](slo::Rules rules) {
    rules.maintenance = maintenance;
    return rules;
  };
  slo::Rulebook rulebook = {.defaults =
                                with_maintenance({.policy = plain.policy, .labels = plain.labels})};
  for (const auto& target : targets)
    rulebook.targets.try_emplace(target->name, with_maintenance(target->rules()));
  for (const auto& [name, composite] : config.composites)
    rulebook.composites.emplace(name, with_maintenance(composite.rules));
  return rulebook;
}

}  // namespace sloprobe::config
