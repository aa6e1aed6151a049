#include "config/later_names.h"

namespace sloprobe::config {

bool FindsMoreTargets(const Config& config) {
  return !config.target_files.empty() || !config.on_demand.adopt.empty() ||
         (config.kubernetes && config.kubernetes->finds_targets());
}

bool MayTurnUp(std::string_view name, const Config& config) {
  if (name.find('*') != std::string_view::npos) return false;
  if (!config.target_files.empty() || !config.on_demand.adopt.empty()) return true;
  return FindsMoreTargets(config) && name.find('/') != std::string_view::npos;
}

std::string_view HintForUnknownName(std::string_view name, const Config& config) {
  if (name.find('*') != std::string_view::npos) return "; there are no wildcards, so use labels";
  return FindsMoreTargets(config) ? "; a discovered one is named NAMESPACE/SERVICE or the like"
                                  : "";
}

}  // namespace sloprobe::config
