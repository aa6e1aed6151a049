#ifndef SLOPROBE_SLO_HISTORY_H_
#define SLOPROBE_SLO_HISTORY_H_

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/failure_reason.h"
#include "base/labels.h"
#include "base/time.h"
#include "slo/maintenance_window.h"
#include "slo/policy.h"

namespace sloprobe::slo {

enum class Indicator { kAvailability, kLatency };

// How a target is judged now.
struct Rules {
  std::shared_ptr<const Policy> policy;
  Millis interval{};
  Labels labels;
  // Every window of the configuration; History picks those that apply. May be null.
  std::shared_ptr<const std::vector<MaintenanceWindow>> maintenance;
};

// One scheduled probe that succeeded or failed. An unknown one is simply not recorded.
struct Observation {
  WallTime time;  // Its place on the grid.
  Millis interval{};
  bool success = false;
  Duration latency{};
  FailureReason reason = FailureReason::kProtocol;
  std::string_view error;
};

struct AlertChange {
  Indicator indicator = Indicator::kAvailability;
  Severity severity = Severity::kPage;
  bool firing = false;
};

// What one observation changed.
struct Transitions {
  std::optional<bool> up;
  std::vector<AlertChange> alerts;
};

struct BurnRate {
  Millis window{};
  std::optional<double> rate;
};

// One SLO at one moment. No figure is NaN or infinite.
struct Figures {
  Indicator indicator = Indicator::kAvailability;
  Objective objective;
  Millis window{};
  std::optional<double> availability;
  double coverage = 0;
  double budget_seconds = 0;
  double budget_remaining = 1;
  std::vector<BurnRate> burn_rates;  // The tiers' windows, rising.
  std::array<bool, 2> alert{};       // By Severity; false during maintenance.
  // Counted since this process started, and never falling.
  Millis good_total{};
  Millis bad_total{};
};

struct Standing {
  std::optional<bool> up;
  bool excluded = false;
  std::vector<Figures> slos;  // Availability, then latency if the policy has it.
};

// All that is known about one target name: its ledgers, its outages, and its up and alert state.
// A plain value: copy it to work on it at length.
class History {
 public:
  explicit History(std::string name);

  // Call before Record and Read, and again whenever the rules change.
  void Configure(Rules rules, WallTime now);

  // Ignores an observation that is not later than the last, as after the clock stepped back.
  Transitions Record(const Observation& observation);

  Standing Read(WallTime now) const;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_HISTORY_H_
