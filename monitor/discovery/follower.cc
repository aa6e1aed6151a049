#include "monitor/discovery/follower.h"

#include <algorithm>
#include <chrono>

#include "base/log.h"
#include "base/status.h"
#include "monitor/discovery/annotations.h"
#include "prober/prober.h"

namespace sloprobe::monitor {
namespace {

// Changes come in bursts, and each publication costs a pass over all targets.
constexpr Duration kPublishDelay = std::chrono::milliseconds(250);
constexpr Duration kOutageReminder = std::chrono::minutes(10);

Namespaces WatchedNamespaces(const config::Config& config) {
  if (!config.kubernetes) return {};
  const std::vector<std::string>& named = config.kubernetes->namespaces;
  return named.empty() ? Namespaces{""} : Namespaces(named.begin(), named.end());
}

std::optional<config::LabelSelector> DiscoverySelector(const config::Config& config) {
  if (!config.kubernetes || !config.kubernetes->discover) return std::nullopt;
  // Loading a configuration has checked it.
  auto selector = config::LabelSelector::Parse(config.kubernetes->selector);
  return selector.ok() ? std::optional(std::move(*selector)) : std::nullopt;
}

// DNS gives such a target its ClusterIP, which looks like one pod and lacks the unlisted ports.
void WarnOfUnwatchedServices(const config::Config& config, const Namespaces& watched,
                             const ClusterNames& names) {
  if (watched.empty() || watched.contains("")) return;
  for (const auto& target : config.targets) {
    if (target->endpoints == config::EndpointRule::kService) continue;
    const auto destination = prober::DestinationOf(*target->module, target->url.Reveal());
    const auto name = ParseServiceName(destination ? destination->host : "", names);
    if (!name || !name->certain || watched.contains(name->key.ns)) continue;
    Log(LogLevel::kWarn, "pods come from DNS, since kubernetes.namespaces lacks their namespace",
        {{"target", target->name}, {"namespace", name->key.ns}});
  }
}

}  // namespace

Follower::Follower(ApiClient& client, Catalog& catalog, Publish publish)
    : client_(client), catalog_(catalog), publish_(std::move(publish)) {}

void Follower::Configure(std::shared_ptr<const config::Config> config, const ClusterNames& names) {
  config_ = std::move(config);
  selector_ = DiscoverySelector(*config_);

  const Namespaces watched = WatchedNamespaces(*config_);
  std::erase_if(watches_, [&](const auto& watch) { return !watched.contains(watch.first.first); });
  catalog_.SetScope(watched, names);
  WarnOfUnwatchedServices(*config_, watched, names);
  for (const std::string& ns : watched) {
    for (const Resource resource : {Resource::kServices, Resource::kEndpointSlices}) {
      watches_.try_emplace({ns, resource}, resource, ns, client_, catalog_);
    }
  }

  // The modules and defaults may have changed, so every Service is judged again.
  for (auto& [key, verdict] : verdicts_) verdict.service = nullptr;
  PublishTargets();
}

SteadyTime Follower::Advance(SteadyTime now) {
  SteadyTime next = SteadyTime::max();
  for (auto& [scope, watch] : watches_) next = std::min(next, watch.Advance(now));
  LogHealth(now);

  if (!publish_time_ && catalog_.annotated_revision() != published_revision_) {
    publish_time_ = now + kPublishDelay;
  }
  if (publish_time_ && now >= *publish_time_) PublishTargets();
  return std::min(next, publish_time_.value_or(next));
}

bool Follower::healthy() const {
  return std::ranges::all_of(watches_, [](const auto& watch) { return watch.second.healthy(); });
}

Follower::Verdict Follower::Judge(const ObjectKey& key,
                                  std::shared_ptr<const Service> service) const {
  const auto found = verdicts_.find(key);
  const Verdict* earlier = found == verdicts_.end() ? nullptr : &found->second;
  if (earlier && earlier->service == service) return *earlier;

  absl::StatusOr<config::Target> target = AnnotatedTarget(*config_, key, *service);
  if (target.ok()) {
    return {std::move(service), std::make_shared<const config::Target>(std::move(*target)), ""};
  }
  std::string why(Message(target.status()));
  if (!earlier || earlier->why_skipped != why) {
    Log(LogLevel::kWarn, "Service is skipped", {{"target", TargetName(key)}, {"error", why}});
  }
  return {std::move(service), nullptr, std::move(why)};
}

void Follower::PublishTargets() {
  published_revision_ = catalog_.annotated_revision();
  publish_time_.reset();

  std::map<ObjectKey, Verdict> verdicts;
  config::TargetList targets;
  std::vector<SkippedTarget> skipped;
  for (const auto& [key, service] : catalog_.Annotated()) {
    if (!selector_ || !selector_->Matches(service->labels) || !AsksForProbe(*service)) continue;
    const Verdict& verdict = verdicts[key] = Judge(key, service);
    if (verdict.target) {
      targets.push_back(verdict.target);
    } else {
      skipped.push_back({TargetName(key), verdict.why_skipped});
    }
  }
  if (verdicts.empty() && verdicts_.empty()) return;
  verdicts_ = std::move(verdicts);
  publish_(std::move(targets), std::move(skipped));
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
    Log(LogLevel::kError, "Kubernetes discovery is failing; known Services and pods are kept",
        {{"error", watch.problem()}});
    return;
  }
}

}  // namespace sloprobe::monitor
