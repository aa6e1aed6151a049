#ifndef SLOPROBE_EXPORTER_STATUS_TARGET_PAGE_H_
#define SLOPROBE_EXPORTER_STATUS_TARGET_PAGE_H_

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "exporter/status/target_query.h"
#include "slo/directory.h"

namespace sloprobe::exporter {

// Of the targets that match a filter's search and labels, whatever their state or alert.
struct TargetCounts {
  void Add(const slo::Glance& glance);

  std::array<size_t, kTargetStateNames.size()> states{};  // By TargetState.
  std::array<size_t, slo::kSeverities.size()> alerts{};   // By each one's most urgent Severity.
  size_t paging_not_down = 0;
  size_t failing = 0;
  size_t blocked = 0;                        // Down for a parent alone.
  std::map<std::string, size_t> blocked_by;  // The same, for each parent that blocks them.
};

// One page of the list of targets.
struct TargetPage {
  size_t tracked = 0;
  TargetCounts counts;
  size_t total = 0;   // Those that match, on all pages.
  size_t offset = 0;  // Those on earlier pages.
  std::vector<slo::ListedHistory> targets;
  std::vector<Rank> ranks;  // One for each of `targets`.
  std::optional<Cursor> next;
};

// `targets` are sorted by name. Holds each one's lock in turn.
TargetPage SelectTargets(const std::vector<slo::ListedHistory>& targets, const TargetQuery& query,
                         WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_TARGET_PAGE_H_
