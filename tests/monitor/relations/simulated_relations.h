#ifndef SLOPROBE_TESTS_MONITOR_RELATIONS_SIMULATED_RELATIONS_H_
#define SLOPROBE_TESTS_MONITOR_RELATIONS_SIMULATED_RELATIONS_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "config/load.h"
#include "config/rulebook.h"
#include "monitor/relations/relations.h"
#include "slo/derived/derived_copies.h"
#include "slo/report/report.h"
#include "tests/slo/simulation.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::monitor {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace): only tests see it.

enum class Probed { kGood, kBad, kMissed, kIdle };

// A registry in which some names cannot be reached, as if their shard were silent.
class PartlyReachable final : public slo::CopySource {
 public:
  explicit PartlyReachable(const slo::SeriesRegistry& registry) : all_(registry, "own") {}

  absl::StatusOr<slo::Catalog> ReadCatalog(std::span<const std::string> names) override {
    absl::StatusOr<slo::Catalog> catalog = all_.ReadCatalog(names);
    for (const std::string& name : silent) catalog->entries.erase(name);
    return catalog;
  }
  absl::StatusOr<std::vector<slo::HistoryCopy>> ReadCopies(
      std::span<const slo::CopyRequest> requests) override {
    auto copies = all_.ReadCopies(requests);
    std::erase_if(*copies,
                  [&](const slo::HistoryCopy& copy) { return !Reaches(copy.history.name()); });
    return copies;
  }
  slo::Absences absences() const override { return {silent, silent.empty()}; }
  bool Reaches(std::string_view name) const override { return !silent.contains(std::string(name)); }

  std::set<std::string> silent;

 private:
  slo::RegistryCopies all_;
};

// The targets of a configuration, probed by a script, with their composites and dependencies.
// Times are whole seconds since the start.
class SimulatedRelations {
 public:
  static WallTime Second(int64_t second) {
    return SimulatedClock::kStart + std::chrono::seconds(second);
  }

  explicit SimulatedRelations(const std::string& yaml) { Configure(yaml); }

  void Configure(const std::string& yaml) {
    config_ = config::LoadText(yaml, "test.yml").value();
    const slo::Rulebook rulebook = config::MakeRulebook(*config_, config_->targets);
    std::erase_if(probed_, [&](const auto& entry) {
      if (rulebook.targets.contains(entry.first)) return false;
      registry.directory().Unlist(entry.first);
      if (notes_removals) entry.second->Lock()->NoteRemoval();
      return true;
    });
    for (const auto& [name, rules] : rulebook.targets) {
      const slo::SharedHistory& history = probed_[name] = registry.Open(name);
      registry.Configure(history, rules, clock.Now());
      registry.directory().List(
          {std::make_shared<const slo::Listing>(slo::Listing{
               .name = name, .labels = rules.labels, .has_parents = rules.dependency != nullptr}),
           history});
    }
    Advance();
  }

  // Goes through each second up to and including `last`.
  void RunUntil(int64_t last) {
    for (; next_ <= last; ++next_) {
      clock.Advance(Second(next_) - clock.Now());
      for (const auto& [name, history] : probed_) Probe(name, *history->Lock());
      Advance();
      if (watch) watch(next_);
    }
  }

  void Advance() {
    const uint64_t silence = source.silent.size();
    relations_.Advance(config_, {source, false, silence, silence + handovers});
  }

  slo::History Live(const std::string& name) const {
    return registry.directory().Find(name).value().history->Copy();
  }
  slo::Glance Glance(const std::string& name) const { return Live(name).TakeGlance(clock.Now()); }
  slo::Figures Figures(const std::string& name) const {
    return Live(name).Read(clock.Now()).slos.front();
  }

  slo::SloReport Report(const std::string& name, int64_t from, int64_t to) {
    const slo::Rulebook rulebook = config::MakeRulebook(*config_, {});
    slo::DerivedCopies copies(source, rulebook, {.now = clock.Now()});
    const auto span = slo::SpanChoice::Parse(
        {.from = FormatTime(Second(from)), .to = FormatTime(Second(to))}, clock.Now());
    return slo::MakeReport(copies, rulebook, {span.value(), {name}}).value().slos.front();
  }

  // Each spell is from one second up to another.
  void FailDuring(std::multimap<std::string, std::pair<int64_t, int64_t>> spells) {
    script = [spells = std::move(spells)](const std::string& name, int64_t second) {
      for (const auto& [failing, spell] : spells) {
        if (failing == name && spell.first <= second && second < spell.second) return Probed::kBad;
      }
      return Probed::kGood;
    };
  }

  SimulatedClock clock;
  slo::SeriesRegistry registry;
  PartlyReachable source{registry};
  uint64_t handovers = 0;
  bool notes_removals = true;
  std::map<std::string, int64_t> offsets;  // Of the grids.
  std::function<Probed(const std::string&, int64_t)> script = [](const std::string&, int64_t) {
    return Probed::kGood;
  };
  std::function<void(int64_t)> watch;

 private:
  void Probe(const std::string& name, slo::History& history) {
    const Millis interval = history.rules().interval;
    if (std::chrono::seconds(next_ - offsets[name]) % interval != Millis(0)) return;
    const Probed result = script(name, next_);
    if (result == Probed::kIdle)
      history.RecordIdle(clock.Now(), interval, slo::IdleCause::kScaledToZero);
    if (result == Probed::kGood || result == Probed::kBad)
      history.Record({clock.Now(), interval, result == Probed::kGood});
  }

  std::shared_ptr<const config::Config> config_;
  std::map<std::string, slo::SharedHistory> probed_;
  Relations relations_{registry, clock, {}};
  int64_t next_ = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_TESTS_MONITOR_RELATIONS_SIMULATED_RELATIONS_H_
