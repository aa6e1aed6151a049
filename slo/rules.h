#ifndef SLOPROBE_SLO_RULES_H_
#define SLOPROBE_SLO_RULES_H_

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/labels.h"
#include "base/time.h"
#include "slo/maintenance_window.h"
#include "slo/policy.h"
#include "slo/relations.h"

namespace sloprobe::slo {

// Which of a name's SLOs: the `slo` label. The numbers are stored.
enum class Indicator { kAvailability, kLatency, kRequests };

inline constexpr std::array kIndicators = {Indicator::kAvailability, Indicator::kLatency,
                                           Indicator::kRequests};
// Those that weigh time.
inline constexpr std::array kTimedIndicators = {Indicator::kAvailability, Indicator::kLatency};

constexpr std::string_view Name(Indicator indicator) {
  constexpr std::array<std::string_view, 3> kNames = {"availability", "latency", "requests"};
  return kNames[static_cast<size_t>(indicator)];
}

// One value for each of the first `Count` Indicators.
template <typename Value, size_t Count = kIndicators.size()>
struct ByIndicator {
  bool operator==(const ByIndicator&) const = default;

  Value& operator[](Indicator indicator) { return values.at(static_cast<size_t>(indicator)); }
  const Value& operator[](Indicator indicator) const {
    return values.at(static_cast<size_t>(indicator));
  }

  std::array<Value, Count> values = std::array<Value, Count>();
};

template <typename Value>
using ByTimedIndicator = ByIndicator<Value, kTimedIndicators.size()>;

// The SLO that a name with this policy always has.
inline Indicator MainIndicator(const Policy& policy) {
  return policy.counting == Counting::kTime ? Indicator::kAvailability : Indicator::kRequests;
}

// Absent if the policy has no such SLO.
inline std::optional<Objective> ObjectiveOf(const Policy& policy, Indicator indicator) {
  if (indicator == MainIndicator(policy)) return policy.objective;
  if (indicator != Indicator::kLatency || !policy.latency) return std::nullopt;
  return policy.latency->objective;
}

inline const std::shared_ptr<const Policy>& DefaultPolicy() {
  static const auto kPolicy = std::make_shared<const Policy>();
  return kPolicy;
}

// Whether both are null, or point to equal values.
template <typename Value>
bool SameValue(const std::shared_ptr<Value>& a, const std::shared_ptr<Value>& b) {
  return a == b || (a && b && *a == *b);
}

// How the SLOs of one name are judged.
struct Rules {
  // False for a history that was only imported, or has just been made.
  bool configured() const { return interval != Millis(0); }
  bool counts_requests() const { return policy->counting != Counting::kTime; }

  std::shared_ptr<const Policy> policy = DefaultPolicy();  // Never null.
  Millis interval{};
  Labels labels;
  // Every window of the configuration, also those that do not apply. May be null, and is not
  // stored.
  std::shared_ptr<const std::vector<MaintenanceWindow>> maintenance;
  // Each is null if it has none.
  std::shared_ptr<const Dependency> dependency;
  std::shared_ptr<const Composition> composition;
  // For an SLO on requests, the name that it was configured under: NAME, where it is NAME/VALUE.
  std::string request_slo;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_RULES_H_
