#include "app/check_target.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "config/make_target.h"
#include "config/target_files.h"
#include "monitor/discovery/service/service_name.h"
#include "prober/prober.h"

namespace sloprobe::app {
namespace {

using ConfigPointer = std::shared_ptr<const config::Config>;
using TargetPointer = std::shared_ptr<const config::Target>;

TargetPointer FindNamed(const config::TargetList& targets, std::string_view name) {
  const auto found = std::ranges::find(targets, name, &config::Target::name);
  return found == targets.end() ? nullptr : *found;
}

TargetPointer FindConfigured(const ConfigPointer& config, std::string_view name) {
  if (TargetPointer target = FindNamed(config->targets, name)) return target;
  config::TargetFiles files(config);
  files.Refresh();
  return FindNamed(files.targets(), name);
}

// The kind and namespace of the object that would have a target of this name.
std::optional<config::AutoRule> ObjectCalled(std::string_view name) {
  using enum config::ObjectKind;
  const std::vector<std::string_view> parts = Split(name, '/');
  if (parts.size() < 2 || !config::IsDnsLabel(parts[0]) || !config::IsDnsLabel(parts[1])) return {};
  if (parts.size() == 2) return {{kService, {std::string(parts[0])}}};
  if (std::ranges::count(config::kWorkloadKindNames, parts[1]) > 0 && parts.size() == 3) {
    return {{kWorkload, {std::string(parts[0])}}};
  }
  for (const config::ObjectKind kind : {kIngress, kHttpRoute, kProbe}) {
    if (parts[1] == Name(kind) && parts.size() > 3) return {{kind, {std::string(parts[0])}}};
  }
  if (parts[0] == "webhook" && parts.size() == 3) return {{kWebhook, {std::string(parts[1])}}};
  return std::nullopt;
}

// Any object but a Service says how to probe it, so it can be checked before it is tracked.
ConfigPointer ConfigToFind(const config::AutoRule& object, const config::Config& config) {
  auto widened = std::make_shared<config::Config>(config);
  auto& settings = widened->kubernetes;
  if (!settings) {
    settings = {.discover = true, .namespaces = object.namespaces, .kube_system_leases = true};
  }
  if (object.kind != config::ObjectKind::kService) settings->auto_rules.push_back(object);
  return widened;
}

// Leaves `check` without a target if the name is no Service's, and so may be a URL.
absl::Status FindDiscovered(const std::string& name, const config::AutoRule& object,
                            const config::Config& config, const Flags& flags,
                            TargetToCheck& check) {
  auto survey = Survey::Take(ConfigToFind(object, config), flags);
  const bool may_be_url = object.kind == config::ObjectKind::kService;
  if (!survey.ok() && !may_be_url) return absl::UnavailableError(survey.status().message());
  if (!survey.ok()) {
    check.warnings = {fmt::format("{} is read as a URL: {}", name, Message(survey.status()))};
    return absl::OkStatus();
  }
  check.survey = *std::move(survey);
  check.warnings = check.survey->Problems();

  const monitor::Offer found = check.survey->Found();
  check.target = FindNamed(found.targets, name);
  const auto is_about_it = [&](const auto& entry) {
    return (name + "/").starts_with(entry.name + "/");
  };
  if (const auto mistake = std::ranges::find_if(found.mistakes, is_about_it);
      check.target && mistake != found.mistakes.end()) {
    check.warnings.push_back("an annotation is left out: " + mistake->why);
  }
  if (check.target) return absl::OkStatus();
  if (const auto skipped = std::ranges::find_if(found.skipped, is_about_it);
      skipped != found.skipped.end()) {
    return Invalid("{} is skipped: {}", name, skipped->why);
  }
  if (may_be_url) {
    check.warnings.push_back(
        fmt::format("no Service is known as {}, so it is read as a URL", name));
    return absl::OkStatus();
  }
  if (!check.warnings.empty()) {
    return absl::UnavailableError(fmt::format("{}", fmt::join(check.warnings, "\n")));
  }
  return Invalid(
      "the cluster has nothing to track as {}, or it has opted out; see sloprobe discover",
      Quote(name));
}

bool MayDependOnCluster(const config::Target& target) {
  if (target.cluster_terms) return true;
  const auto destination = prober::DestinationOf(*target.module, target.url.Reveal());
  const auto service = monitor::ParseServiceName(destination ? destination->host : "", {});
  if (!service) return destination && destination->host.find(".svc.") != std::string::npos;
  using Rule = config::EndpointRule;
  return service->certain ||
         (target.endpoints != Rule::kService && target.endpoints != Rule::kUnstated);
}

// A target that can be probed by its name still is, if the cluster cannot be asked.
absl::Status ConsultCluster(const ConfigPointer& config, const Flags& flags, TargetToCheck& check) {
  auto survey = Survey::Take(config, flags);
  if (survey.ok()) {
    check.survey = *std::move(survey);
    check.warnings = check.survey->Problems();
  } else if (check.target->cluster().workload) {
    return absl::UnavailableError(survey.status().message());
  } else {
    check.warnings.push_back(
        fmt::format("checked without Kubernetes: {}", Message(survey.status())));
  }
  return absl::OkStatus();
}

absl::StatusOr<TargetPointer> WithModuleOfFlag(const config::Config& config,
                                               const TargetPointer& known,
                                               const CheckFlags& flags) {
  if (known && flags.module.empty()) return known;
  if (known && (known->cluster().workload || !known->cluster().handshakes.empty())) {
    return Invalid("--module: the cluster says how {} is probed", known->name);
  }
  // Like an adopted one, a discovered target must not be sent credentials from `defaults`.
  const bool discovered = known && known->source == config::TargetSource::kKubernetes;
  absl::StatusOr<config::Target> made = config::MakeTarget(
      config, {.source = discovered ? config::TargetSource::kAdopted : config::TargetSource::kFlag,
               .url = known ? known->url.Reveal() : flags.target,
               .name = known ? known->name : "",
               .module = flags.module});
  if (!made.ok()) return made.status();
  if (known) {
    made->source = known->source;
    made->hostname = known->hostname;
    made->cluster_terms = known->cluster_terms;
    if (made->endpoints == config::EndpointRule::kUnstated) made->endpoints = known->endpoints;
  }
  return std::make_shared<const config::Target>(*std::move(made));
}

}  // namespace

absl::StatusOr<TargetToCheck> FindTargetToCheck(const ConfigPointer& config, const Flags& flags) {
  TargetToCheck check = {.target = FindConfigured(config, flags.check.target)};
  const bool has_cluster =
      config->kubernetes || !flags.kubeconfig.empty() || !flags.context.empty();
  const auto workload = config::ParseWorkloadKey(flags.check.target);
  const std::string name = has_cluster && workload.ok() ? workload->ToString() : flags.check.target;
  const std::optional<config::AutoRule> object = ObjectCalled(name);
  // "web/healthz" is a URL too, so it takes more than its form to go to a cluster for it.
  if (!check.target && object && (has_cluster || object->kind != config::ObjectKind::kService)) {
    absl::Status found = FindDiscovered(name, *object, *config, flags, check);
    if (!found.ok()) return found;
  }
  absl::StatusOr<TargetPointer> target = WithModuleOfFlag(*config, check.target, flags.check);
  if (!target.ok()) return target.status();
  check.target = *std::move(target);

  if (!check.survey && has_cluster && MayDependOnCluster(*check.target)) {
    auto with_cluster = std::make_shared<config::Config>(*config);
    if (!config->kubernetes) with_cluster->kubernetes.emplace();
    if (absl::Status asked = ConsultCluster(with_cluster, flags, check); !asked.ok()) return asked;
  }
  return check;
}

}  // namespace sloprobe::app
