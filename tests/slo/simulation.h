#ifndef SLOPROBE_TESTS_SLO_SIMULATION_H_
#define SLOPROBE_TESTS_SLO_SIMULATION_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/history.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace): only tests see it.

inline constexpr Millis kDay = 24h;

inline WallTime At(std::string_view text) { return ParseTime(text).value(); }

inline absl::TimeZone Zone(const std::string& name) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) std::abort();
  return zone;
}

inline Rules RulesOf(const Policy& policy, Millis interval = 10s,
                     std::vector<MaintenanceWindow> maintenance = {}, Labels labels = {}) {
  return {std::make_shared<const Policy>(policy), interval, std::move(labels),
          std::make_shared<const std::vector<MaintenanceWindow>>(std::move(maintenance))};
}

inline absl::StatusOr<Report> ReportOn(const SeriesRegistry& registry, const Rulebook& rulebook,
                                       const ReportRequest& request) {
  RegistryCopies copies(registry, "own");
  return MakeReport(copies, rulebook, request);
}

// Probes a history on its grid, at the interval of its rules.
struct SimulatedTarget {
  Transitions Probe(bool success, Duration latency = 10ms) {
    const Millis interval = history.rules().interval;
    last = next;
    next += interval;
    return history.Record({last, interval, success, latency, FailureReason::kConnect, "refused"});
  }
  void ProbeFor(Millis span, bool success) {
    for (const WallTime end = next + span; next < end;) Probe(success);
  }
  void IdleFor(Millis span, IdleCause cause = IdleCause::kScaledToZero) {
    const Millis interval = history.rules().interval;
    for (const WallTime end = next + span; next < end; next += interval) {
      last = next;
      history.RecordIdle(last, interval, cause);
    }
  }
  Figures Availability() const { return history.Read(last).slos.front(); }
  std::vector<AlertSpan> Alerts() const {
    return history.Alerts(Indicator::kAvailability, kAllTime, last).value();
  }
  std::vector<Outage> Outages() const { return history.Outages(kAllTime, last); }

  History& history;
  WallTime next = At("2026-01-01T00:00:00Z");
  WallTime last = next;
};

// The same numbers from one seed with any standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t Below(int64_t bound) { return static_cast<int64_t>(engine_() % bound); }
  bool Percent(int64_t chance) { return Below(100) < chance; }
  template <typename T>
  T OneOf(std::initializer_list<T> values) {
    return values.begin()[Below(static_cast<int64_t>(values.size()))];
  }

 private:
  std::mt19937_64 engine_;
};

// Single probes in stretches that are clean, down or noisy, with gaps and changes of grid.
inline std::vector<VerdictRun> RandomProbes(Dice& dice, WallTime time, size_t count) {
  std::vector<VerdictRun> probes;
  Millis interval = 10s;
  while (probes.size() < count) {
    if (dice.Percent(20)) {
      time += Millis(1 + dice.Below(100'000)) - (probes.empty() ? 0s : probes.back().interval);
      if (!probes.empty()) time = std::max(time, probes.back().start + 1ms);
      interval = dice.OneOf<Millis>({100ms, 7s, 10s, 60s});
    }
    if (dice.Percent(20)) time += interval * dice.Below(500);
    const auto failing = dice.OneOf<int64_t>({0, 0, 0, 1, 10, 50, 100});
    const auto missing = dice.OneOf<int64_t>({0, 0, 0, 20});
    for (int64_t left = dice.Below(dice.OneOf<int64_t>({3, 70, 400, 2500})); left > 0; --left) {
      if (!dice.Percent(missing)) probes.push_back({time, interval, 1, !dice.Percent(failing)});
      time += interval;
    }
  }
  probes.resize(count);
  return probes;
}

// `probes` as a ledger holds them: each ends where the next begins, if that is earlier.
inline std::vector<VerdictRun> CountedOnce(std::vector<VerdictRun> probes) {
  for (size_t i = 1; i < probes.size(); ++i) {
    probes[i - 1].interval =
        std::min(probes[i - 1].interval, probes[i].start - probes[i - 1].start);
  }
  return probes;
}

// A history whose availability is `runs`, which have raised no alert.
inline History HistoryOf(const Rules& rules, const std::vector<VerdictRun>& runs) {
  HistoryRecord record = {.rules = rules};
  for (const VerdictRun& run : runs) record.ledgers[Indicator::kAvailability].Append(run);
  record.MeasureExtents();
  return History("t", std::move(record));
}

// A moment on, or a millisecond beside, some probe.
inline WallTime NearAProbe(Dice& dice, const std::vector<VerdictRun>& probes) {
  return probes[dice.Below(static_cast<int64_t>(probes.size()))].start + Millis(dice.Below(3) - 1);
}

}  // namespace sloprobe::slo

#endif  // SLOPROBE_TESTS_SLO_SIMULATION_H_
