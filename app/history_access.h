#ifndef SLOPROBE_APP_HISTORY_ACCESS_H_
#define SLOPROBE_APP_HISTORY_ACCESS_H_

#include <functional>

#include "absl/status/statusor.h"
#include "app/flags.h"
#include "base/label_filter.h"
#include "slo/derived/derived_copies.h"
#include "slo/replicas/copies.h"
#include "slo/report/subjects.h"

namespace sloprobe::app {

struct Histories {
  // Logs a warning for each window in `range` that the stores' server had and the configuration
  // lacks.
  void WarnOfLostMaintenance(slo::TimeRange range) const;

  slo::CopySource& copies;
  slo::Rulebook rulebook;
  std::vector<slo::MaintenanceWindow> stored_maintenance;
};

using HistoryWork = std::function<absl::Status(Histories&)>;

// Gives `work` the histories that the flags name: those of the servers, or else those of the
// stores, with the rules of the configuration. It changes nothing, and may call `work` again if a
// store is disturbed meanwhile.
absl::Status ReadHistories(const Flags& flags, const HistoryWork& work);

// Those of --label.
absl::StatusOr<LabelFilter> LabelsAskedFor(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_HISTORY_ACCESS_H_
