#ifndef SLOPROBE_SLO_STORE_RULES_CODEC_H_
#define SLOPROBE_SLO_STORE_RULES_CODEC_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "slo/maintenance_window.h"
#include "slo/rules.h"
#include "slo/store/fields.h"

namespace sloprobe::slo {

// The stored form of what came from the configuration.

// No burn rate reaches this, so a larger factor means the same.
inline constexpr int64_t kLargestStoredFactor = Objective::kWhole * 1000;

// A zone that this machine lacks is read as UTC, with a warning.
absl::TimeZone LoadStoredZone(std::string_view name);

// All but `maintenance`.
std::string EncodeRules(const Rules& rules);
Rules ReadRules(FieldReader in);

std::string EncodeWindow(const MaintenanceWindow& window);
MaintenanceWindow ReadWindow(FieldReader in);
std::string EncodeWindows(std::span<const MaintenanceWindow> windows);
std::vector<MaintenanceWindow> ReadWindows(FieldReader in);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_RULES_CODEC_H_
