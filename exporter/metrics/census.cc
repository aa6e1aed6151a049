#include "exporter/metrics/census.h"

#include "base/label_filter.h"
#include "config/target_rules.h"

namespace sloprobe::exporter {
namespace {

// What fewer targets have in common may be chance.
constexpr size_t kEnoughForCommonLabels = 5;

Labels CommonLabels(const config::Config& config) {
  const bool lists_all = config.target_files.empty() && !config.kubernetes;
  if (!lists_all || config.targets.size() < kEnoughForCommonLabels)
    return config.defaults->plan.target.labels;
  Labels common = config.targets.front()->labels;
  for (const auto& target : config.targets) {
    if (common.empty()) break;
    std::erase_if(common, [&](const auto& label) {
      return ValueOf(target->labels, label.first) != label.second;
    });
  }
  return common;
}

}  // namespace

Census Census::Take(const std::vector<slo::ListedHistory>& targets, const config::Config& config,
                    WallTime now) {
  Census census = {.common_labels = CommonLabels(config)};
  for (const slo::ListedHistory& target : targets) {
    if (target.listing->is_composite() || target.listing->counts_requests()) continue;
    const slo::Glance glance = target.history->Lock()->TakeGlance(now);
    if (!glance.idle) ++census.active;
    if (glance.excluded || glance.cause.empty() || glance.fails_for_parent()) continue;
    if (glance.up == false) ++census.down[glance.cause];
    if (glance.up == false || glance.failing) ++census.failing[glance.cause];
  }
  return census;
}

}  // namespace sloprobe::exporter
