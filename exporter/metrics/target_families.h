#ifndef SLOPROBE_EXPORTER_METRICS_TARGET_FAMILIES_H_
#define SLOPROBE_EXPORTER_METRICS_TARGET_FAMILIES_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "exporter/metrics/sample_writer.h"
#include "monitor/tracked_target.h"
#include "slo/directory.h"

namespace sloprobe::exporter {

// The values of the `collect[]` parameter.
enum class MetricGroup { kSlo, kProbe, kSelf };

// Its value is the RunId. Rules join a target with its process by it, whatever their other labels.
inline constexpr std::string_view kProcessLabel = "sloprobe_process";

// One listed history at one moment.
struct ListedSnapshot {
  // `probed` is the target that produces it, or null if something else does.
  static ListedSnapshot Of(const slo::ListedHistory& listed, const monitor::TrackedTarget* probed,
                           WallTime now);

  std::shared_ptr<const slo::Listing> listing;
  slo::SloStatus status;
  std::optional<monitor::ProbeStats> stats;  // The families of kProbe need it.
  std::optional<slo::Percentiles> recent_latency;
};

// A metric that each target has.
struct TargetFamily {
  std::string_view name;
  std::string_view type;
  MetricGroup group;
  std::string_view help;
  void (*write)(const ListedSnapshot& snapshot, SampleWriter& samples);
};

std::span<const TargetFamily> TargetFamilies();

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_TARGET_FAMILIES_H_
