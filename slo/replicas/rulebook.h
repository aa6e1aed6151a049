#ifndef SLOPROBE_SLO_REPLICAS_RULEBOOK_H_
#define SLOPROBE_SLO_REPLICAS_RULEBOOK_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "slo/replicas/copies.h"
#include "slo/rules.h"

namespace sloprobe::slo {

// How the present configuration judges any history.
struct Rulebook {
  // A target's own rules; else those that it was last probed under, as for one that was removed,
  // discovered or adopted; else, for one that was only imported, the defaults. A composite keeps
  // those of its catalog entry, which have its interval.
  Rules For(std::string_view name, const Rules& stored) const;
  // Takes on the maintenance that the servers behind `catalog` are configured with.
  void AddMaintenanceOf(const Catalog& catalog);

  std::map<std::string, Rules, std::less<>> targets;  // With the composites that are to be shown.
  std::map<std::string, Rules, std::less<>> composites;  // Of every shard.
  Rules defaults;                                        // Its maintenance applies to all.
  std::optional<Objective> objective;  // Replaces the objective that a history was probed under.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_RULEBOOK_H_
