#ifndef SLOPROBE_EXPORTER_STATUS_TARGET_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_TARGET_JSON_H_

#include <cstddef>
#include <optional>

#include "absl/status/statusor.h"
#include "exporter/status/api_json.h"
#include "exporter/status/json_values.h"
#include "slo/history.h"

namespace sloprobe::exporter {

// What the list and a target's own answer both say of a target.

// All that is shown of one name. It is a copy, so that a probe never waits for the JSON.
struct Subject {
  static absl::StatusOr<Subject> Read(const StatusSources& sources,
                                      const slo::ListedHistory& listed, const slo::Reach& reach,
                                      WallTime now);

  const slo::Listing& listing;
  slo::History history;
  slo::Glance glance;
  slo::SloStatus status;
  monitor::RecentProbes recent;  // These two are empty unless it is probed.
  monitor::ProbeStats stats;
};

// The verdicts that a summary with so many days rests on.
slo::TimeRange SummaryRange(const slo::History& live, size_t days, WallTime now);

// It dates the alerts that are at least as urgent as `dated`, which takes a replay.
Json SummaryJson(const Subject& subject, size_t days, slo::Severity dated, WallTime now);

// Its cost is null unless `history` holds all of it.
Json OutageJson(const slo::History& history, const slo::Outage& outage);
Json FailureJson(const monitor::FailedProbe& probe);
Json MistakeJson(const monitor::Mistake& mistake);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_TARGET_JSON_H_
