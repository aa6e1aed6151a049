#include "monitor/discovery/selection.h"

#include <utility>

#include "base/text.h"

namespace sloprobe::monitor {
namespace {

Namespaces NamedOr(const std::vector<std::string>& named, const Namespaces& otherwise) {
  return named.empty() ? otherwise : Namespaces(named.begin(), named.end());
}

// Loading the configuration has checked it.
config::LabelSelector SelectorOf(const std::string& text) {
  return *config::LabelSelector::Parse(text);
}

bool AsksOrTriesTo(const Metadata& metadata) {
  const config::Annotations& annotations = metadata.annotations;
  return metadata.prometheus_opt_in || !config::AnnotationValue(annotations, "probe").empty() ||
         !config::CheckAnnotationNames(annotations,
                                       {"port", "path", "scheme", "module", "min-ready"})
              .ok();
}

}  // namespace

Selection::Selection(std::shared_ptr<const config::Config> config) : config_(std::move(config)) {
  if (!config_->kubernetes) return;
  const config::KubernetesSettings& settings = *config_->kubernetes;
  usual_ = NamedOr(settings.namespaces, {""});
  for (const config::AutoRule& rule : settings.auto_rules) {
    rules_.push_back(
        {rule.kind, NamedOr(rule.namespaces, usual_), SelectorOf(rule.selector), true});
  }
  for (const config::ObjectKind kind : settings.kinds) {
    if (settings.discover) rules_.push_back({kind, usual_, SelectorOf(settings.selector), false});
  }

  workloads_ = leases_ = ScopeOf(config::ObjectKind::kWorkload);
  for (const auto& target : config_->targets) {
    if (const auto& workload = target->cluster().workload) workloads_.insert(workload->object.ns);
    if (const auto& lease = target->cluster().lease) leases_.insert(lease->ns);
  }
  workloads_ = Union(workloads_, {});
  // A controller's Lease may be in another namespace than its pods.
  if (leases_.empty()) return;
  if (settings.kube_system_leases) leases_.insert("kube-system");
  leases_ = Union(leases_, usual_);
}

std::optional<Choice> Selection::Choose(config::ObjectKind kind, const std::string& ns,
                                        const Metadata& metadata) const {
  if (EqualsIgnoreCase(config::AnnotationValue(metadata.annotations, "probe"), "false")) {
    return std::nullopt;
  }
  for (const Rule& rule : rules_) {
    if (rule.kind == kind && Covers(rule.namespaces, ns) &&
        rule.selector.Matches(metadata.labels) && (rule.automatic || AsksOrTriesTo(metadata))) {
      return Choice{metadata.annotations, rule.automatic};
    }
  }
  return std::nullopt;
}

Namespaces Selection::ScopeOf(config::ObjectKind kind) const {
  Namespaces scope;
  for (const Rule& rule : rules_) {
    if (rule.kind == kind) scope = Union(std::move(scope), rule.namespaces);
  }
  return scope;
}

}  // namespace sloprobe::monitor
