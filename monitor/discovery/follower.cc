#include "monitor/discovery/follower.h"

#include <algorithm>
#include <chrono>

#include "base/log.h"
#include "prober/prober.h"

namespace sloprobe::monitor {
namespace {

// Changes come in bursts. An object that is deleted and made again within one keeps its target.
constexpr Duration kPublishDelay = std::chrono::milliseconds(250);
constexpr Duration kOutageReminder = std::chrono::minutes(10);

// DNS gives such a target its ClusterIP, which looks like one pod and lacks the unlisted ports.
void WarnOfUnwatchedServices(const config::Config& config, const Namespaces& watched,
                             const ClusterNames& names) {
  if (watched.empty() || watched.contains("")) return;
  for (const auto& target : config.targets) {
    using Rule = config::EndpointRule;
    if (target->endpoints == Rule::kService || target->endpoints == Rule::kUnstated) continue;
    const auto destination = prober::DestinationOf(*target->module, target->url.Reveal());
    const auto name = ParseServiceName(destination ? destination->host : "", names);
    if (!name || !name->certain || watched.contains(name->key.ns)) continue;
    Log(LogLevel::kWarn, "pods come from DNS, since kubernetes.namespaces lacks their namespace",
        {{"target", target->name}, {"namespace", name->key.ns}});
  }
}

}  // namespace

Follower::Follower(ApiClient& client, Cluster& cluster, Publish publish)
    : client_(client),
      cluster_(cluster),
      publish_(std::move(publish)),
      lease_checker_(cluster.leaders(), client) {}

void Follower::Configure(std::shared_ptr<const config::Config> config, const ClusterNames& names) {
  selection_.emplace(std::move(config));
  settled_ = false;
  cluster_.SetNames(names);
  for (const auto& scope : cluster_.ScopesFor(*selection_)) {
    ObjectTable* const table = scope.first;
    const Namespaces& watched = scope.second;
    std::erase_if(watches_, [&](const auto& watch) {
      return watch.first.first == table && !watched.contains(watch.first.second);
    });
    table->SetScope(watched);
    for (const std::string& ns : watched) watches_.try_emplace({table, ns}, *table, ns, client_);
    if (table->resource().kind == kServices.kind) {
      WarnOfUnwatchedServices(selection_->config(), watched, names);
    }
  }

  // The modules and defaults may have changed, so every object is read again.
  publisher_.ForgetTargets();
  for (Finder* finder : cluster_.finders()) finder->NoteAllChanged();
  PublishChanges();
}

SteadyTime Follower::Advance(SteadyTime now) {
  SteadyTime next = SteadyTime::max();
  for (auto& [scope, watch] : watches_) next = std::min(next, watch.Advance(now));
  if (!selection_->leases().empty()) next = std::min(next, lease_checker_.Advance(now));
  LogHealth(now);

  if (!publish_time_ && std::ranges::any_of(cluster_.finders(), &Finder::has_changes)) {
    publish_time_ = now + kPublishDelay;
  }
  if (publish_time_ && now >= *publish_time_) PublishChanges();
  settled_ = settled_ || (!publish_time_ && std::ranges::all_of(watches_, [](const auto& watch) {
               return watch.second.settled();
             }));
  return std::min(next, publish_time_.value_or(next));
}

bool Follower::healthy() const {
  return std::ranges::all_of(watches_, [](const auto& watch) { return watch.second.healthy(); });
}

std::vector<WatchProblem> Follower::Problems() const {
  std::vector<WatchProblem> problems;
  for (const auto& [scope, watch] : watches_) {
    if (!watch.problem().empty()) problems.push_back(watch.problem_in_parts());
  }
  return problems;
}

void Follower::PublishChanges() {
  publish_time_.reset();
  Offers offers;
  for (Finder* finder : cluster_.finders()) {
    for (const ObjectKey& key : finder->TakeChanges()) {
      publisher_.Collect(*finder, key, *selection_, offers);
    }
  }
  if (!offers.empty()) publish_(std::move(offers));
}

// One line for an outage, however many watches fail and however often.
void Follower::LogHealth(SteadyTime now) {
  if (outage_logged_ && healthy()) {
    outage_logged_.reset();
    Log(LogLevel::kInfo, "Kubernetes discovery has recovered");
  }
  if (outage_logged_ && now - *outage_logged_ < kOutageReminder) return;
  for (const auto& [scope, watch] : watches_) {
    if (watch.problem().empty()) continue;
    outage_logged_ = now;
    Log(LogLevel::kError, "Kubernetes discovery is failing; known objects and pods are kept",
        {{"error", watch.problem()}});
    return;
  }
}

}  // namespace sloprobe::monitor
