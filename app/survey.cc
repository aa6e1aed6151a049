#include "app/survey.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "base/environment.h"

namespace sloprobe::app {

namespace {

prober::ClusterCredentials::Options CredentialsOf(const Flags& flags) {
  return {.kubeconfig = flags.kubeconfig, .for_a_person = true, .context = flags.context};
}

}  // namespace

// The command says all that the server would log, in its own words.
Survey::Survey(const Flags& flags)
    : logging_(flags.log.level == LogLevel::kDebug ? LogLevel::kDebug : LogLevel::kSilent,
               flags.log.format),
      discovery_(CredentialsOf(flags), [this](monitor::Offers changed) {
        const auto offers = offers_.Lock();
        for (auto& [origin, offer] : changed) (*offers)[origin] = std::move(offer);
      }) {}

absl::StatusOr<std::unique_ptr<Survey>> Survey::Take(std::shared_ptr<const config::Config> config,
                                                     const Flags& flags) {
  std::unique_ptr<Survey> survey(new Survey(flags));
  const config::KubernetesSettings& settings = *config->kubernetes;
  survey->kube_system_is_extra_ =
      settings.kube_system_leases && std::ranges::count(settings.namespaces, "kube-system") == 0;
  if (absl::Status started = survey->discovery_.Configure(std::move(config)); !started.ok()) {
    return started;
  }
  const auto access = prober::ClusterCredentials(CredentialsOf(flags)).Peek();
  if (access.ok()) survey->server_ = RedactUrl(access->server);
  // Every call to the API has a deadline, so this ends.
  while (!survey->discovery_.health()->settled) std::this_thread::sleep_for(Millis(10));
  return survey;
}

monitor::Offer Survey::Found() const {
  monitor::Offer all;
  for (const auto& [origin, offer] : offers_.Copy()) {
    all.targets.insert(all.targets.end(), offer.targets.begin(), offer.targets.end());
    all.skipped.insert(all.skipped.end(), offer.skipped.begin(), offer.skipped.end());
    all.mistakes.insert(all.mistakes.end(), offer.mistakes.begin(), offer.mistakes.end());
  }
  std::ranges::sort(all.targets, {}, &config::Target::name);
  std::ranges::sort(all.skipped, {}, &monitor::SkippedTarget::name);
  std::ranges::sort(all.mistakes, {}, &monitor::Mistake::name);
  return all;
}

std::vector<std::string> Survey::Problems() const {
  // What could not be read, by cause.
  std::map<std::string, std::set<std::string>> failed;
  std::map<std::string, std::string> wording;
  const monitor::DiscoveryHealth health = *discovery_.health();
  for (const monitor::WatchProblem& problem : health.problems) {
    if (kube_system_is_extra_ && problem.plural == "leases" && problem.ns == "kube-system")
      continue;
    const std::string why =
        problem.why.starts_with("HTTP 403") ? "HTTP 403: forbidden" : problem.why;
    // libcurl says how many milliseconds each attempt took.
    const std::string cause = why.substr(0, why.find(" after "));
    failed[cause].insert(problem.ns.empty() ? problem.plural
                                            : problem.plural + " in " + problem.ns);
    wording[cause] = why;
  }
  std::vector<std::string> lines;
  lines.reserve(failed.size());
  for (const auto& [cause, resources] : failed) {
    lines.push_back(fmt::format("{}: {}; cannot list or watch {}", server_, wording[cause],
                                fmt::join(resources, ", ")));
  }
  return lines;
}

config::KubernetesSettings SettingsToFindAll(const config::Config& config,
                                             std::vector<std::string> namespaces) {
  using enum config::ObjectKind;
  config::KubernetesSettings settings = {.discover = true, .namespaces = std::move(namespaces)};
  settings.kube_system_leases = true;
  if (config.kubernetes) settings.modules = config.kubernetes->modules;
  for (const config::ObjectKind kind : {kWorkload, kIngress, kHttpRoute, kProbe, kWebhook}) {
    settings.auto_rules.push_back({kind});
  }
  return settings;
}

bool InsideCluster() { return !EnvironmentVariable("KUBERNETES_SERVICE_HOST").empty(); }

}  // namespace sloprobe::app
