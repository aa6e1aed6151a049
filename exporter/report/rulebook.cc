#include "exporter/report/rulebook.h"

#include <memory>
#include <vector>

#include "config/target_rules.h"

namespace sloprobe::exporter {

slo::Rulebook MakeRulebook(const config::Config& config, const config::TargetList& targets) {
  const config::Target& plain = config.defaults->plan.target;
  const auto maintenance =
      std::make_shared<const std::vector<slo::MaintenanceWindow>>(config.maintenance);
  slo::Rulebook rulebook = {
      .defaults = {.policy = plain.policy, .labels = plain.labels, .maintenance = maintenance}};
  for (const auto& target : targets) {
    rulebook.targets.try_emplace(
        target->name, slo::Rules{target->policy, target->interval, target->labels, maintenance});
  }
  return rulebook;
}

}  // namespace sloprobe::exporter
