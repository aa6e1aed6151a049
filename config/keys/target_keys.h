#ifndef SLOPROBE_CONFIG_KEYS_TARGET_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_TARGET_KEYS_H_

#include <string>
#include <string_view>

#include "config/target_rules.h"
#include "config/yaml/reader.h"

// The keys of a target, whether a file or annotations give them.

namespace sloprobe::config {

// Lays those that `defaults` has too over `plan`.
void ReadSharedKeys(yaml::Fields& fields, TargetPlan& plan);
// Only those among them that say nothing of probing, which a composite has as well.
void ReadSloKeys(yaml::Fields& fields, TargetPlan& plan);
// Only the two that a request SLO has too.
void ReadLabelsAndRunbook(yaml::Fields& fields, Labels& labels, std::string& runbook);

// Labels by which a window or a composite chooses targets.
Labels ReadLabelsToMatch(const yaml::Value& value);

// Reads `lease` and `min_ready`, once `terms` says whether the target is a workload. A Lease is in
// the namespace `ns`, which may be empty, unless it names another.
void ReadClusterKeys(yaml::Fields& fields, std::string_view ns, ClusterTerms& terms);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_TARGET_KEYS_H_
