#ifndef SLOPROBE_TESTS_SLO_STORE_STORE_FIXTURE_H_
#define SLOPROBE_TESTS_SLO_STORE_STORE_FIXTURE_H_

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "slo/store/database.h"
#include "slo/store/folder.h"
#include "slo/store/offline.h"
#include "slo/store/store.h"
#include "tests/slo/simulation.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::slo {

inline int64_t Stamp(std::optional<WallTime> time) {
  return time ? time->time_since_epoch().count() : -1;
}

inline std::string Describe(const Outage& outage) {
  return fmt::format("outage {} {}{} {} {}\n", Stamp(outage.start), Stamp(outage.end),
                     outage.end && !outage.end_seen ? " unseen" : "",
                     outage.reason ? Name(*outage.reason) : "", outage.error());
}

// All that must outlast the process but the policy, without the help of the store's own encoding.
inline std::string Describe(const History& history) {
  const StoredState state = history.state();
  const UpState& up = state.up;
  std::string text = fmt::format(
      "{} every {} seen {} {} was {} {} up {} streak {}\n", history.name(),
      history.rules().interval.count(), Stamp(state.first_seen), Stamp(state.first_success),
      state.former_name, Stamp(state.renamed_at), up.up ? int{*up.up} : -1, up.streak);
  if (up.streak > 0) text += Describe(up.streak_origin);
  for (const auto& [name, value] : history.rules().labels) {
    text += fmt::format("{}={}\n", name, value);
  }
  for (const Indicator indicator : kTimedIndicators) {
    for (const VerdictRun& run : history.ledger(indicator).Runs()) {
      text +=
          fmt::format("{} {} {} {}\n", Stamp(run.start), run.interval.count(), run.count, run.good);
    }
    for (const AlertState& alert : state.alerts[indicator]) {
      text += fmt::format("alert {} {} {}\n", alert.firing, alert.rung, Stamp(alert.cleared));
    }
  }
  const WallTime newest = history.extent(Indicator::kAvailability).last.from;
  for (const Outage& outage : history.Outages(kAllTime, newest)) text += Describe(outage);
  if (const std::optional<Percentiles> latency = history.Latency(kAllTime)) {
    text += fmt::format("latency {} {} {}\n", latency->p50 / 1us, latency->p95 / 1us,
                        latency->p99 / 1us);
  }
  return text;
}

inline std::string Describe(const SeriesRegistry& registry) {
  std::string text;
  for (const std::string& name : registry.Names()) {
    const absl::StatusOr<History> history = registry.Read(name, kWholePast);
    if (!history.ok()) return history.status().ToString();
    if (history->state().first_seen || !history->empty()) text += Describe(*history);
  }
  return text;
}

// Every field differs from its default.
inline Policy UnusualPolicy() {
  return {.objective = {999'500'000},
          .latency = LatencyObjective{250ms, {990'000'000}},
          .window = {Window::Kind::kQuarter, 7 * kDay, Zone("Europe/Berlin")},
          .alerts = {AlertPolicy::Style::kWorkbook, 2, {{Severity::kTicket, 1min, 10min, 2'500}}},
          .failure_threshold = 2,
          .success_threshold = 3,
          .startup_grace = 20s};
}

inline std::vector<MaintenanceWindow> UnusualWindows() {
  const WallTime start = SimulatedClock::kStart;
  return {{"move", {"checkout"}, {}, TimeRange{start - 2h, start - 1h}},
          {"patching",
           {},
           {{"team", "shop"}},
           WeeklyRecurrence{{absl::Weekday::sunday, absl::Weekday::monday},
                            2h,
                            1h,
                            Zone("Europe/Berlin"),
                            start - 30 * kDay,
                            start + 30 * kDay}}};
}

class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    if (mkdtemp(root.data()) == nullptr) std::abort();
    folder = root + "/data 100%?";
  }
  ~StoreTest() override {
    store.reset();
    std::filesystem::remove_all(root);
  }

  // As a new process.
  void Restart(StoreOptions options = {.folder_was_given = true, .needed_now = true}) {
    store.reset();
    registry = std::make_unique<SeriesRegistry>();
    options.folder = folder;
    store = Store::Open(options, *registry, clock).value();
  }

  // Gives the history, which stays live for as long as it is held.
  SharedHistory Probe(const std::string& name, int count, bool success, const Policy& policy = {}) {
    SharedHistory history = registry->Open(name);
    registry->Configure(history, RulesOf(policy, 10s, {}, {{"team", "shop"}}), clock.Now());
    SimulatedTarget{*history->Lock(), clock.Now()}.ProbeFor(count * 10s, success);
    clock.Advance(count * 10s);
    return history;
  }

  Weights AllOf(const std::string& name) const {
    return registry->Read(name, kWholePast)->ledger(Indicator::kAvailability).Weigh(kAllTime);
  }

  std::string OnDisk() const {
    std::string text;
    const absl::Status status = ViewStore(folder, [&](SeriesRegistry& stored) {
      text = Describe(stored);
      return absl::OkStatus();
    });
    return status.ok() ? text : status.ToString();
  }

  Database Connect() const {
    return Database::Open(DatabasePath(folder), Database::Access::kWrite).value();
  }

  std::vector<std::string> Files() const {
    std::vector<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      names.push_back(file.path().filename());
    }
    return names;
  }

  std::string root = testing::TempDir() + "sloprobe-XXXXXX";
  std::string folder;
  SimulatedClock clock;
  std::unique_ptr<SeriesRegistry> registry;
  std::unique_ptr<Store> store;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_TESTS_SLO_STORE_STORE_FIXTURE_H_
