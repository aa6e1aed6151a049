#include "app/configured_targets.h"

#include <string>
#include <string_view>
#include <unordered_set>

#include "app/load_config.h"
#include "base/log.h"
#include "base/status.h"
#include "config/request_rules.h"
#include "config/rulebook.h"
#include "config/slo_files.h"
#include "config/target_files.h"
#include "monitor/monitor.h"

namespace sloprobe::app {

void ConfiguredTargets::ApplyRenames(slo::SeriesRegistry& registry) const {
  std::unordered_set<std::string_view> live;
  for (const auto& target : targets) live.insert(target->name);
  for (const auto& target : targets) {
    if (target->renamed_from.empty() || !shard.Owns(target->name)) continue;
    if (live.contains(target->renamed_from)) {
      monitor::WarnOfHeldRename(*target);
    } else {
      registry.Open(target->name, target->renamed_from);
    }
  }
}

absl::StatusOr<ConfiguredTargets> LoadConfiguredTargets(const Flags& flags) {
  const auto config = LoadConfig(flags);
  if (!config.ok()) return config.status();
  config::TargetFiles files(*config);
  const config::TargetFiles::Update update = files.Refresh();
  if (!update.errors.empty()) return Invalid("{}", update.errors.front());
  for (const std::string& warning : update.warnings) Log(LogLevel::kWarn, warning);

  ConfiguredTargets configured = {.targets = (*config)->targets,
                                  .shard = {.index = static_cast<size_t>(flags.shard.index),
                                            .count = static_cast<size_t>(flags.shard.count)}};
  for (const auto& target : files.targets()) configured.targets.push_back(target);
  configured.kubernetes = (*config)->kubernetes;
  config::TargetList own = configured.targets;
  std::erase_if(own, [&](const auto& target) { return !configured.shard.Owns(target->name); });
  configured.rulebook = config::MakeRulebook(**config, own);
  for (const auto& [name, rules] : configured.rulebook.composites) {
    if (configured.shard.Owns(name)) configured.rulebook.targets.insert_or_assign(name, rules);
  }
  config::SloFiles slo_files(*config);
  if (const auto errors = slo_files.Refresh().errors; !errors.empty())
    return Invalid("{}", errors.front());
  // Only the store can tell which values an SLO is split into, and has their rules too.
  for (const auto& slo : slo_files.slos()) {
    if (!slo->by.empty() || !configured.shard.Owns(slo->name)) continue;
    slo::Rules& rules = configured.rulebook.targets[slo->name] = config::RulesOf(*slo);
    rules.maintenance = configured.rulebook.defaults.maintenance;
  }
  return configured;
}

}  // namespace sloprobe::app
