#ifndef SLOPROBE_EXPORTER_STATUS_TARGET_QUERY_H_
#define SLOPROBE_EXPORTER_STATUS_TARGET_QUERY_H_

#include <compare>
#include <cstddef>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "exporter/server/message.h"
#include "exporter/status/target_filter.h"

namespace sloprobe::exporter {

enum class TargetOrder { kWorst, kUrgent, kName };

// Where a target stands in an order: the lower, the sooner. Names settle a tie.
struct Rank {
  auto operator<=>(const Rank&) const = default;

  int tier = 0;
  double within_tier = 0;
};

// The last row of a page. The next page starts after its place, wherever that target is by then.
struct Cursor {
  auto operator<=>(const Cursor&) const = default;
  std::string ToString() const;

  Rank rank;
  std::string name;
};

// The parameters of /api/v1/targets.
struct TargetQuery {
  TargetFilter filter;
  std::set<std::string> names;  // Empty: any.
  TargetOrder order = TargetOrder::kWorst;
  size_t offset = 0;
  std::optional<Cursor> after;  // It replaces `offset`.
  size_t limit = 100;
  size_t days = 30;
};

// The error names the parameter and the values that it takes.
absl::StatusOr<TargetQuery> ParseTargetQuery(const Request& request);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_TARGET_QUERY_H_
