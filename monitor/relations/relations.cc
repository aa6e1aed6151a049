#include "monitor/relations/relations.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/secret.h"
#include "base/text.h"
#include "config/rulebook.h"
#include "monitor/relations/polling.h"
#include "slo/store/rules_codec.h"

namespace sloprobe::monitor {
namespace {

// A peer's new labels or parents show in no digest.
constexpr auto kRemoteLinksLife = std::chrono::minutes(1);
// Beyond this many names, the catalog leaves enough freed to be worth giving back.
constexpr size_t kLargeCatalog = 2000;

std::vector<std::string> UntrackedNames(const slo::Catalog& catalog) {
  std::vector<std::string> names;
  for (const auto& [name, entry] : catalog.entries) {
    if (!entry.tracked && !entry.removed && !entry.extent.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace

bool Relations::HasWork(const config::Config& config) {
  if (!config.composites.empty() || !lineage_.relatives().empty()) return true;
  const slo::Directory::Snapshot listed = registry_.directory().All();
  if (searched_.lock() != listed) {
    searched_ = listed;
    has_children_ = std::ranges::any_of(
        *listed, [](const slo::ListedHistory& each) { return each.listing->has_parents; });
  }
  return has_children_;
}

WallTime Relations::Advance(const std::shared_ptr<const config::Config>& config,
                            const FleetHistories& fleet) {
  if (NeedsLinking(config, fleet)) Link(config, fleet);

  const slo::DerivationBasis basis = {fleet.source, registry_.declarations(), slo::Quorum::kAny,
                                      clock_.Now()};
  // Once a day as well, which lets go of what has passed out of every window.
  const uint64_t digest = StableHash(
      fmt::format("{} {} {} {}", fleet.pasts, basis.declarations->digest(), maintenance_digest_,
                  std::chrono::floor<std::chrono::days>(basis.now).time_since_epoch().count()));
  const bool stepped_back = std::exchange(last_advanced_, basis.now) > basis.now;
  if (std::exchange(past_digest_, digest) != digest || stepped_back) {
    parents_.Invalidate();
    composites_.Invalidate(basis.declarations);
  }
  // Parents first, so that the alerts of a new composite find its blocked time.
  const WallTime parents_due = parents_.Advance(basis);
  return std::min(parents_due, composites_.Advance(basis));
}

bool Relations::NeedsLinking(const std::shared_ptr<const config::Config>& config,
                             const FleetHistories& fleet) const {
  if (config != linked_.config) return true;
  const SteadyTime now = clock_.Steady();
  if (now < linked_.not_before) return false;
  return fleet.names != linked_.names || linked_.listed.lock() != registry_.directory().All() ||
         (fleet.is_remote && now >= linked_.expires);
}

void Relations::Link(const std::shared_ptr<const config::Config>& config,
                     const FleetHistories& fleet) {
  const SteadyTime began = clock_.Steady();
  const slo::Directory::Snapshot listed = registry_.directory().All();
  absl::StatusOr<slo::Catalog> catalog = fleet.source.ReadCatalog({});
  if (!catalog.ok()) {
    Log(LogLevel::kError, "cannot read the store, so composites and dependencies stay as they are",
        {{"error", Message(catalog.status())}});
    linked_ = {.config = config, .not_before = began + kPauseAfterReadError};
    return;
  }
  // This configuration says which composites there are, whatever a peer's still has.
  std::erase_if(catalog->entries,
                [](const auto& entry) { return entry.second.rules.composition != nullptr; });
  const slo::Rulebook rulebook = config::MakeRulebook(*config, {});
  std::vector<slo::Relative> all = slo::Lineage::RelativesIn(*catalog, rulebook, clock_.Now());
  const size_t names = all.size();
  const bool has_all_names = fleet.source.absences().complete && !catalog->lacks_targets;
  const std::vector<std::string> untracked = UntrackedNames(*catalog);
  *catalog = {};

  // A shard that has fallen silent is taken to have what it had.
  for (const auto& [name, known] : lineage_.relatives()) {
    if (!known.exists || known.is_composite() || fleet.source.Reaches(name)) continue;
    all.push_back({name, rulebook.For(name, known.rules), true, known.in_use, known.extent});
  }
  slo::Lineage lineage(std::move(all), fleet.source.absences().complete || lineage_.complete());
  composites_.Configure(*config, lineage, clock_.Now());
  std::vector<slo::ListedHistory> children = composites_.All();
  std::ranges::copy_if(*listed, std::back_inserter(children), [](const slo::ListedHistory& each) {
    return !each.listing->is_composite();
  });
  parents_.Configure(lineage, children);
  lineage_ = std::move(lineage);
  maintenance_digest_ = StableHash(slo::EncodeWindows(config->maintenance));
  if (has_all_names) {
    NoteRemovals(untracked);
    WarnOfBrokenLinks();
  }

  if (names > kLargeCatalog) ReturnFreeMemory();
  const SteadyTime ended = clock_.Steady();
  linked_ = {config, listed, fleet.names, ended + kUpkeepTakesOneIn * (ended - began),
             ended + kRemoteLinksLife};
}

// A member that went while no process was running must still count as gone once it is back.
void Relations::NoteRemovals(const std::vector<std::string>& untracked) {
  for (const std::string& name : untracked) {
    if (shard_.Owns(name) && lineage_.Find(name) != nullptr)
      registry_.Open(name)->Lock()->NoteRemoval();
  }
}

// Loading refuses broken links in the configuration, but annotations and target files can add them.
void Relations::WarnOfBrokenLinks() {
  std::set<std::string> warnings;
  for (const slo::LineageFault& fault : lineage_.faults()) warnings.insert(fault.Text());
  for (const auto& [name, relative] : lineage_.relatives()) {
    if (!relative.exists)
      warnings.insert(fmt::format("no target is named {}", Quote(RedactUrl(name))));
  }
  for (const std::string& warning : warnings) {
    if (!warnings_.contains(warning))
      Log(LogLevel::kWarn, "a member is unknown, or a dependency has no effect",
          {{"error", warning}});
  }
  warnings_ = std::move(warnings);
}

}  // namespace sloprobe::monitor
