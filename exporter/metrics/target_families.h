#ifndef SLOPROBE_EXPORTER_METRICS_TARGET_FAMILIES_H_
#define SLOPROBE_EXPORTER_METRICS_TARGET_FAMILIES_H_

#include <span>
#include <string_view>

#include "exporter/metrics/sample_writer.h"
#include "monitor/tracked_target.h"

namespace sloprobe::exporter {

// The values of the `collect[]` parameter.
enum class MetricGroup { kSlo, kProbe, kSelf };

// A metric that each target has.
struct TargetFamily {
  std::string_view name;
  std::string_view type;
  MetricGroup group;
  std::string_view help;
  void (*write)(const monitor::TargetSnapshot& snapshot, SampleWriter& samples);
};

std::span<const TargetFamily> TargetFamilies();

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_TARGET_FAMILIES_H_
