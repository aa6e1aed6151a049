#ifndef SLOPROBE_CONFIG_KEYS_POLICY_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_POLICY_KEYS_H_

#include <string_view>

#include "config/yaml/reader.h"
#include "slo/maintenance_window.h"
#include "slo/policy.h"

// The keys that say how probes are judged.

namespace sloprobe::config {

// Of a rolling window, or of an alert's.
absl::StatusOr<Millis> ParseWindowLength(std::string_view text);

// Lays a target's `slo`, thresholds and `startup_grace` over `policy`.
void ReadPolicy(yaml::Fields& target, slo::Policy& policy, bool& latency_has_objective);
// Lays only `slo` over it.
void ReadSloBlock(const yaml::Value& value, slo::Policy& policy, bool& latency_has_objective);

slo::MaintenanceWindow ReadMaintenanceWindow(const yaml::Value& value);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_POLICY_KEYS_H_
