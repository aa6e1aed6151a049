#ifndef SLOPROBE_SLO_REPLICAS_BACKFILL_H_
#define SLOPROBE_SLO_REPLICAS_BACKFILL_H_

#include <cstddef>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "slo/replicas/copies.h"
#include "slo/series_registry.h"

namespace sloprobe::slo {

// A history that others hold, and which is ours now.
struct Inheritance {
  std::string name;  // There.
  std::string heir;  // Here. It differs after a rename.
  TimeRange offered;
};

// Fills the unknown time of each heir with what the stores behind `source` saw, by quorum `any`,
// and gives how many gained. To repeat it changes nothing, and then reads no more than verdicts.
//
// A verdict that is stamped after `probing_since`, and whose slot has not ended by `now`, is left
// to our own probe.
absl::StatusOr<size_t> Backfill(SeriesRegistry& registry, CopySource& source,
                                std::span<const Inheritance> inheritances, WallTime probing_since,
                                WallTime now);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_BACKFILL_H_
