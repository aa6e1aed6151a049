#include "monitor/monitor.h"

#include <bit>
#include <set>
#include <utility>

#include "base/log.h"
#include "base/status.h"

namespace sloprobe::monitor {

void WarnOfHeldRename(const config::Target& target) {
  Log(LogLevel::kWarn, "renamed_from is ignored while another target has that name",
      {{"target", target.name}, {"renamed_from", target.renamed_from}});
}

Monitor::Monitor(const std::vector<ProbeThread>& threads, slo::SeriesRegistry& registry,
                 const Clock& clock, Shard shard)
    : clock_(clock),
      schedulers_(threads, clock),
      state_({TargetChooser(shard), TargetRunner(schedulers_, registry, clock)}) {
  Configure(std::make_shared<const config::Config>());
}

void Monitor::Configure(std::shared_ptr<const config::Config> config, config::TargetList from_files,
                        std::vector<SkippedTarget> skipped_in_files) {
  const auto state = state_.Lock();
  state->runner.Configure(*config);
  *config_.Lock() = config;
  Offer files = {std::move(from_files), std::move(skipped_in_files)};
  Apply(state->chooser.Configure(std::move(config), std::move(files)), state->runner);
}

void Monitor::Update(Offers offers) {
  const auto state = state_.Lock();
  Apply(state->chooser.Update(std::move(offers)), state->runner);
}

void Monitor::SetTargets(config::TargetSource source, config::TargetList targets,
                         std::vector<SkippedTarget> skipped) {
  Offers offers;
  offers[{source}] = {std::move(targets), std::move(skipped)};
  Update(std::move(offers));
}

void Monitor::SetCluster(std::shared_ptr<const ClusterView> cluster) {
  state_.Lock()->runner.SetCluster(std::move(cluster));
}

absl::StatusOr<std::shared_ptr<const TrackedTarget>> Monitor::Adopt(const Adoption& adoption) {
  const auto state = state_.TryLock();
  if (!state) return FindAdopted(adoption);
  auto& [chooser, runner] = **state;

  const absl::StatusOr<AdoptionOutcome> outcome = chooser.Adopt(adoption, clock_.Steady());
  if (!outcome.ok()) return outcome.status();
  Apply(outcome->changes, runner);
  // A refusal repeats with every scrape, so the log gets ever fewer of them.
  if (!outcome->refusal.ok() && std::has_single_bit(++adoptions_refused_)) {
    Log(LogLevel::kWarn, "target is not adopted",
        {{"target", outcome->name}, {"error", Message(outcome->refusal)}});
  }
  return outcome->adopted ? runner.Find(outcome->name) : nullptr;
}

void Monitor::DropIdleAdoptions() {
  const auto state = state_.Lock();
  Apply(state->chooser.DropIdleAdoptions(clock_.Steady()), state->runner);
}

TrackedTargets Monitor::Targets() const { return state_.Lock()->runner.Targets(); }

std::shared_ptr<const TrackedTarget> Monitor::Find(std::string_view name) const {
  return state_.Lock()->runner.Find(name);
}

std::vector<SkippedTarget> Monitor::Skipped() const { return state_.Lock()->chooser.Skipped(); }

std::vector<Mistake> Monitor::Mistakes() const { return state_.Lock()->chooser.Mistakes(); }

std::vector<std::string> Monitor::UnmatchedMaintenance() const {
  const auto state = state_.Lock();
  const std::shared_ptr<const config::Config> in_force = config();
  std::set<std::string> names;
  for (const slo::MaintenanceWindow& window : in_force->maintenance) {
    for (const std::string& name : window.targets) {
      if (!state->chooser.Knows(name)) names.insert(name);
    }
  }
  for (const auto& target : in_force->targets) names.erase(target->renamed_from);
  return {names.begin(), names.end()};
}

void Monitor::Apply(const TargetChanges& changes, TargetRunner& runner) {
  runner.Apply(changes);

  for (const auto& target : changes.put) {
    if (target->source == config::TargetSource::kAdopted) {
      adopted_.Lock()->insert_or_assign(target->name, runner.Find(target->name));
    } else {
      adopted_.Lock()->erase(target->name);
    }
  }
  for (const std::string& name : changes.removed) adopted_.Lock()->erase(name);

  for (const auto& target : changes.held_renames) WarnOfHeldRename(*target);
  for (const auto& [name, why] : changes.name_clashes) {
    Log(LogLevel::kWarn, "target is skipped", {{"target", name}, {"error", why}});
  }
}

// A reply without its gauges would make Prometheus take a firing alert for resolved.
absl::StatusOr<std::shared_ptr<const TrackedTarget>> Monitor::FindAdopted(
    const Adoption& adoption) const {
  const auto asked = MakeAdoptedTarget(*config(), adoption);
  if (!asked.ok()) return asked.status();

  const auto adopted = adopted_.Lock();
  const auto found = adopted->find((*asked)->name);
  if (found == adopted->end()) return nullptr;
  // The change under way may have given the name to another target already.
  const std::shared_ptr<const config::Target> known = found->second->target();
  const bool same = known->source == config::TargetSource::kAdopted && known->url == (*asked)->url;
  return same ? found->second : nullptr;
}

}  // namespace sloprobe::monitor
