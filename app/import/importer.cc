#include "app/import/importer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "app/import/samples.h"
#include "base/file.h"
#include "monitor/discovery/service/service_name.h"
#include "slo/figure_text.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

bool IsByFormerName(const NameMatch& match, const ConfiguredTargets& configured) {
  return match.source != match.target &&
         std::ranges::any_of(configured.targets, [&](const auto& target) {
           return target->name == match.target && target->renamed_from == match.source;
         });
}

}  // namespace

Importer::Importer(const ConfiguredTargets& configured, slo::SeriesRegistry& registry,
                   bool keep_unmatched, WallTime now)
    : configured_(configured),
      registry_(registry),
      keep_unmatched_(keep_unmatched || configured.targets.empty()),
      now_(now) {
  configured_.ApplyRenames(registry_);
}

std::vector<NameMatch> Importer::Match(const std::vector<std::string>& sources) {
  std::vector<KnownTarget> known;
  for (const auto& target : configured_.targets) {
    known.push_back({target->name, target->url.Reveal(), target->renamed_from});
  }
  for (const std::string& name : registry_.Names()) {
    const absl::StatusOr<slo::History> head = registry_.Read(name, {});
    known.push_back({.name = name, .only_imported = head.ok() && !head->rules().configured()});
  }
  const Cluster cluster = {monitor::ClusterDomain(ReadFile("/etc/resolv.conf").value_or("")),
                           configured_.kubernetes.value_or(config::KubernetesSettings())};
  std::vector<NameMatch> wanted;
  for (NameMatch& match : MatchNames(sources, known, keep_unmatched_, cluster)) {
    if (configured_.rulebook.composites.contains(match.source)) {
      refused_.push_back(
          {.source = match.source, .problem = "it is a composite; import its members"});
    } else if (match.target.empty()) {
      refused_.push_back(std::move(match));
    } else if (configured_.shard.Owns(match.target)) {
      wanted.push_back(std::move(match));
    } else {
      ++of_other_shards_;
    }
  }
  return wanted;
}

void Importer::Edit(Imported& imported, const std::function<void(slo::History&)>& fill) {
  status_.Update(registry_.Edit(imported.match.target, [&](slo::History& history) {
    fill(history);
    imported.changed |= history.has_new_past();
  }));
}

void Importer::Fill(const NameMatch& match, std::span<const std::vector<slo::PastProbe>> series,
                    std::string note) {
  for (const std::vector<slo::PastProbe>& probes : series) {
    if (std::optional<std::string> problem = SecondRhythm(probes)) {
      refused_.push_back({.source = match.source, .problem = *std::move(problem)});
      return;
    }
  }
  const bool renamed = IsByFormerName(match, configured_);
  Imported imported = {
      .match = match, .range = {slo::kAllTime.to, slo::kAllTime.from}, .note = std::move(note)};
  for (const std::vector<slo::PastProbe>& probes : series) {
    if (probes.empty()) continue;
    Edit(imported, [&](slo::History& history) {
      // Its policy judges the latencies, and finds the outages.
      history.Configure(configured_.rulebook.For(history.name(), history.rules()), now_);
      // A former name is noted, since maintenance may list it.
      imported.gained = imported.gained + history.Fill(probes, renamed ? match.source : "");
    });
    imported.probes += std::ssize(probes);
    imported.range = {std::min(imported.range.from, probes.front().time),
                      std::max(imported.range.to, probes.back().time + probes.back().interval)};
  }
  if (imported.probes > 0) {
    imported_.push_back(std::move(imported));
  } else {
    refused_.push_back({.source = match.source,
                        .problem = "it has under two results, so no gap to weigh them by"});
  }
}

void Importer::Merge(const slo::SeriesRegistry& other) {
  std::map<std::string, std::string> heirs;
  for (const auto& target : configured_.targets) heirs[target->renamed_from] = target->name;
  for (const auto& target : configured_.targets) heirs[target->name] = target->name;
  imported_.clear();
  registry_.Declare(other.declarations()->All());
  for (const std::string& source : other.Names()) {
    const auto heir = heirs.find(source);
    const std::string& name = heir == heirs.end() ? source : heir->second;
    const absl::StatusOr<slo::History> offered = other.Read(source, slo::kWholePast);
    status_.Update(offered.status());
    if (!offered.ok()) return;
    if (offered->empty()) continue;
    const slo::TimeLedger& probes = offered->ledger(slo::Indicator::kAvailability);
    if (!configured_.shard.Owns(name)) {
      ++of_other_shards_;
      continue;
    }
    Imported imported = {.match = {name, name, heir == heirs.end() && !registry_.Has(name)},
                         .range = offered->extent().range()};
    for (const slo::VerdictRun& run : probes.Runs()) {
      if (!run.idle) imported.probes += run.count;
    }
    Edit(imported, [&](slo::History& history) {
      imported.disputed = slo::DisputedTime(history.ledger(slo::Indicator::kAvailability), probes);
      const Millis counted = history.events().Covered(slo::kAllTime);
      imported.gained = history.Fill(*offered);
      if (offered->events().empty()) return;
      imported.note = "requests gained: " +
                      slo::FormatRoughly(history.events().Covered(slo::kAllTime) - counted);
    });
    if (imported.disputed > Millis(0))
      imported.note = "disputed: " + slo::FormatRoughly(imported.disputed);
    imported_.push_back(std::move(imported));
  }
}

std::string Importer::Account(bool dry_run, Millis retention) const {
  using std::chrono::floor;
  using std::chrono::seconds;
  slo::Table table = {{{"Target"},
                       {"Source name"},
                       {"Results", true},
                       {"From"},
                       {"To"},
                       {"Good added", true},
                       {"Bad added", true},
                       {"Note"}}};
  size_t changed = 0;
  bool too_old = false;
  Millis all_disputed{};
  for (const auto& [match, probes, range, gained, note, is_changed, disputed] : imported_) {
    changed += is_changed ? 1 : 0;
    all_disputed += disputed;
    too_old |= range.from < now_ - retention - std::chrono::days(1);
    table.rows.push_back(
        {match.target, match.source == match.target ? "" : PublicName(match.source),
         probes > 0 ? std::to_string(probes) : "-", FormatTime(floor<seconds>(range.from)),
         FormatTime(floor<seconds>(range.to)), slo::FormatRoughly(gained.good.time()),
         slo::FormatRoughly(gained.bad.time()),
         match.is_new ? "new: it matches no target" + (note.empty() ? "" : "; " + note) : note});
  }
  std::string text = imported_.empty() ? "" : table.ToText() + '\n';

  if (!refused_.empty()) {
    table = {{{"Not imported"}, {"Why"}}};
    for (const NameMatch& match : refused_) {
      table.rows.push_back({PublicName(match.source), match.problem});
    }
    text += table.ToText() + '\n';
    const bool unmatched = std::ranges::any_of(refused_, [](const NameMatch& match) {
      return match.problem.starts_with(kMatchesNoTarget);
    });
    if (unmatched && !keep_unmatched_) {
      text += "--keep-unmatched imports the names that match no target.\n";
    }
  }
  if (of_other_shards_ > 0) text += fmt::format("Left to other shards: {}.\n", of_other_shards_);
  if (all_disputed > Millis(0)) {
    text += fmt::format(
        "Disputed: {} that one store saw as good and the other as bad. This store's verdicts "
        "stay.\n",
        slo::FormatRoughly(all_disputed));
  }
  if (too_old) text += "The server will prune the results older than --storage.retention.\n";
  if (imported_.empty()) return text;
  if (changed == 0) return text + "Added nothing: no result fits in the store's unknown time.\n";
  return text + fmt::format("{} history to {} of {}.\n", dry_run ? "A real run would add" : "Added",
                            changed, imported_.size());
}

}  // namespace sloprobe::app
