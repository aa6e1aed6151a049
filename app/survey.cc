#include "app/survey.h"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "base/environment.h"

namespace sloprobe::app {

// The command says all that the server would log, in its own words.
Survey::Survey(const Flags& flags)
    : logging_(flags.log.level == LogLevel::kDebug ? LogLevel::kDebug : LogLevel::kSilent,
               flags.log.format),
      discovery_({.kubeconfig = flags.kubeconfig, .for_a_person = true},
                 [this](monitor::Offers changed) {
                   const auto offers = offers_.Lock();
                   for (auto& [origin, offer] : changed) (*offers)[origin] = std::move(offer);
                 }) {}

absl::StatusOr<std::unique_ptr<Survey>> Survey::Take(std::shared_ptr<const config::Config> config,
                                                     const Flags& flags) {
  std::unique_ptr<Survey> survey(new Survey(flags));
  if (absl::Status started = survey->discovery_.Configure(std::move(config)); !started.ok()) {
    return started;
  }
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
  std::vector<std::string> problems = discovery_.health()->problems;
  std::ranges::sort(problems);
  std::set<std::string> causes;
  // libcurl says how many milliseconds each attempt took.
  std::erase_if(problems, [&](const std::string& problem) {
    std::string cause = problem.substr(std::min(problem.find(": "), problem.size()));
    std::erase_if(cause, [](char c) { return c >= '0' && c <= '9'; });
    return !causes.insert(std::move(cause)).second;
  });
  return problems;
}

config::KubernetesSettings SettingsToFindAll(const config::Config& config,
                                             std::vector<std::string> namespaces) {
  using enum config::ObjectKind;
  config::KubernetesSettings settings = {.discover = true, .namespaces = std::move(namespaces)};
  if (config.kubernetes) settings.modules = config.kubernetes->modules;
  for (const config::ObjectKind kind : {kWorkload, kIngress, kHttpRoute, kProbe, kWebhook}) {
    settings.auto_rules.push_back({kind});
  }
  return settings;
}

bool InsideCluster() { return !EnvironmentVariable("KUBERNETES_SERVICE_HOST").empty(); }

}  // namespace sloprobe::app
