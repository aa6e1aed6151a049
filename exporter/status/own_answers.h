#ifndef SLOPROBE_EXPORTER_STATUS_OWN_ANSWERS_H_
#define SLOPROBE_EXPORTER_STATUS_OWN_ANSWERS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/clock.h"
#include "exporter/server/message.h"
#include "exporter/status/api_json.h"
#include "exporter/status/json_values.h"
#include "exporter/status/target_query.h"
#include "monitor/monitor.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// What this process can say of the targets that it tracks. It borrows all three.
struct OwnAnswers {
  // Asking the monitor waits out a reload that is under way.
  StatusSources sources() const;

  absl::StatusOr<Json> List(const TargetQuery& query) const;
  // These two are NotFound for a name that is not tracked here.
  absl::StatusOr<Json> Detail(std::string_view name) const;
  absl::StatusOr<std::string> Badge(std::string_view name, std::string_view show) const;

  const slo::SeriesRegistry& registry;
  const monitor::Monitor& monitor;
  const Clock& clock;
};

absl::Status NotTracked(std::string_view name);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_OWN_ANSWERS_H_
