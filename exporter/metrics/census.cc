#include "exporter/metrics/census.h"

#include "base/label_filter.h"

namespace sloprobe::exporter {
namespace {

Labels CommonLabels(const std::vector<slo::ListedHistory>& targets, const Labels& default_labels) {
  Labels common;
  size_t own = 0;
  for (const auto& [listing, history] : targets) {
    if (!listing->in_metrics) continue;
    const Labels& labels = listing->labels;
    if (own++ == 0) common = labels;
    std::erase_if(common,
                  [&](const auto& label) { return ValueOf(labels, label.first) != label.second; });
  }
  return own < Census::kEnoughForCommonLabels ? default_labels : common;
}

}  // namespace

Census Census::Take(const std::vector<slo::ListedHistory>& targets, const Labels& default_labels,
                    WallTime now) {
  Census census = {.common_labels = CommonLabels(targets, default_labels)};
  for (const slo::ListedHistory& target : targets) {
    const slo::Glance glance = target.history->Lock()->TakeGlance(now);
    if (!glance.idle) ++census.active;
    if (glance.excluded || glance.cause.empty()) continue;
    if (glance.up == false) ++census.down[glance.cause];
    if (glance.up == false || glance.failing) ++census.failing[glance.cause];
  }
  return census;
}

}  // namespace sloprobe::exporter
