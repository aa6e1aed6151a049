#include "monitor/target_runner.h"

#include <utility>

namespace sloprobe::monitor {

void TargetRunner::Configure(const config::Config& config) {
  settings_ = {std::make_shared<const std::vector<slo::MaintenanceWindow>>(config.maintenance),
               std::make_shared<const std::vector<double>>(config.metrics.duration_buckets)};
  dependencies_.guards = config.on_demand.rules;
  schedulers_.SetDependencies(dependencies_);
}

void TargetRunner::SetCluster(std::shared_ptr<const ClusterView> cluster) {
  dependencies_.cluster = std::move(cluster);
  schedulers_.SetDependencies(dependencies_);
}

void TargetRunner::Apply(const TargetChanges& changes) {
  // First, so that no scrape sees a name whose history has just moved away.
  for (const std::string& name : changes.removed) {
    registry_.directory().Unlist(name);
    schedulers_.Remove(tracked_.at(name));
    tracked_.at(name)->listed().history->Lock()->NoteRemoval();
    tracked_.erase(name);
  }
  for (const auto& target : changes.renamed) registry_.Open(target->name, target->renamed_from);
  for (const auto& target : changes.put) Track(target);
}

TrackedTargets TargetRunner::Targets() const {
  TrackedTargets targets;
  targets.reserve(tracked_.size());
  for (const auto& [name, tracked] : tracked_) targets.push_back(tracked);
  return targets;
}

std::shared_ptr<const TrackedTarget> TargetRunner::Find(std::string_view name) const {
  const auto found = tracked_.find(name);
  return found == tracked_.end() ? nullptr : found->second;
}

void TargetRunner::Track(const std::shared_ptr<const config::Target>& target) {
  std::shared_ptr<TrackedTarget>& tracked = tracked_[target->name];
  if (!tracked) tracked = std::make_shared<TrackedTarget>(target->name, registry_);
  const std::shared_ptr<const config::Target> before = tracked->target();
  tracked->Configure(target, settings_, clock_.Now());
  registry_.directory().List(tracked->listed());
  if (!before || before->interval != target->interval) schedulers_.Schedule(tracked);
}

}  // namespace sloprobe::monitor
