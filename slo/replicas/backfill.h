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

struct BackfillGain {
  size_t histories = 0;
  WallTime oldest = kAllTime.to;  // The first stamp that any of them gained.
};

// Fills the unknown time of each heir with what the stores behind `source` saw, by quorum `any`. To
// repeat it changes nothing, and then reads no more than verdicts.
//
// A verdict that is stamped after `probing_since`, and whose slot has not ended by `now`, is left
// to our own probe.
absl::StatusOr<BackfillGain> Backfill(SeriesRegistry& registry, CopySource& source,
                                      std::span<const Inheritance> inheritances,
                                      WallTime probing_since, WallTime now);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_BACKFILL_H_
