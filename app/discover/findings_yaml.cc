#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/discover/findings.h"
#include "base/text.h"
#include "config/target_rules.h"
#include "config/yaml/write.h"
#include "slo/tally.h"

namespace sloprobe::app {
namespace {

using config::yaml::Node;

// Builds one YAML map, and leaves out what is empty.
class MapBuilder {
 public:
  explicit MapBuilder(config::yaml::Arena& arena) : arena_(arena) {}

  MapBuilder& Add(std::string_view key, const Node* value) {
    if (!value->text().empty() || !value->items().empty() || !value->entries().empty()) {
      entries_.push_back({arena_.Scalar({}, key), value});
    }
    return *this;
  }
  MapBuilder& Add(std::string_view key, std::string_view text) {
    return Add(key, arena_.Scalar({}, text));
  }
  template <typename Words>
  MapBuilder& AddList(std::string_view key, const Words& words) {
    std::vector<const Node*> items;
    items.reserve(words.size());
    for (const std::string& word : words) items.push_back(arena_.Scalar({}, word));
    return Add(key, arena_.List({}, items));
  }
  const Node* Build() { return arena_.Map({}, entries_); }

 private:
  config::yaml::Arena& arena_;
  std::vector<config::yaml::Entry> entries_;
};

// Whether the keys below can say all that its object does. A URL with secrets is never printed.
bool CanBeWritten(const config::Target& target, const slo::Policy& usual) {
  const config::ClusterTerms& terms = target.cluster();
  slo::Policy rest = *target.policy;
  rest.objective = usual.objective;
  if (rest.latency) rest.latency = usual.latency;
  return rest == usual && terms.pod_request.empty() && !terms.container_port &&
         target.hostname.empty() && RedactUrl(target.url.Reveal()) == target.url.Reveal();
}

std::string Percent(slo::Objective objective) { return slo::FormatPercent(objective.ratio(), 7); }

const Node* SloNode(const slo::Policy& policy, const slo::Policy& usual,
                    config::yaml::Arena& arena) {
  MapBuilder slo(arena);
  if (policy.objective != usual.objective) slo.Add("objective", Percent(policy.objective));
  if (policy.latency && policy.latency != usual.latency) {
    slo.Add("latency", MapBuilder(arena)
                           .Add("threshold", FormatDuration(policy.latency->threshold))
                           .Add("objective", Percent(policy.latency->objective))
                           .Build());
  }
  return slo.Build();
}

const Node* TargetNode(const config::Target& target, const monitor::RoundResult& round,
                       const config::TargetDefaults& defaults, config::yaml::Arena& arena) {
  const config::Target& usual = defaults.plan.target;
  const config::ClusterTerms& terms = target.cluster();
  MapBuilder map(arena);
  map.Add("name", target.name).Add(terms.workload ? "workload" : "url", target.url.Reveal());
  if (!terms.workload) {
    const bool is_usual = target.module->name == "http_2xx" && defaults.module.empty();
    if (!is_usual) map.Add("module", target.module->name);
    if (target.timeout != config::TargetPlan(defaults.plan).Finish("", target.module).timeout) {
      map.Add("timeout", FormatDuration(target.timeout));
    }
  }
  if (const auto lease = round.leader ? round.leader->lease : terms.lease) {
    const bool beside_pods = terms.workload && terms.workload->object.ns == lease->ns;
    map.Add("lease", beside_pods ? lease->name : lease->ToString());
  }
  if (const auto& least = terms.min_ready) {
    map.Add("min_ready", fmt::format("{}{}", least->amount, least->is_percent ? "%" : ""));
  }
  if (target.endpoints != usual.endpoints) {
    map.Add("endpoints", config::kEndpointRuleNames.at(static_cast<size_t>(target.endpoints)));
  }
  if (target.interval != usual.interval) map.Add("interval", FormatDuration(target.interval));
  if (target.runbook != usual.runbook) map.Add("runbook", target.runbook);
  MapBuilder labels(arena);
  for (const auto& [name, value] : target.labels) labels.Add(name, value);
  return map.Add("labels", labels.Build())
      .Add("slo", SloNode(*target.policy, *usual.policy, arena))
      .Build();
}

}  // namespace

std::string FormatFindingsYaml(const Findings& findings, const config::Config& config) {
  const config::Target& usual = config.defaults->plan.target;
  config::yaml::Arena arena;
  std::vector<const Node*> targets;
  std::set<std::string> webhook_namespaces;
  std::string comments;
  for (size_t i = 0; i < findings.rounds.size(); ++i) {
    const config::Target& target = *findings.found.targets[i];
    if (!target.cluster().handshakes.empty()) {
      webhook_namespaces.insert(target.labels.at("target_namespace"));
    } else if (CanBeWritten(target, *usual.policy)) {
      targets.push_back(TargetNode(target, findings.rounds[i], *config.defaults, arena));
    } else {
      comments +=
          fmt::format("# Only discovery can follow all that {} asks for.\n", Quote(target.name));
    }
  }
  for (const auto& skipped : findings.found.skipped) {
    comments += fmt::format("# {} is skipped.\n", Quote(skipped.name));
  }

  MapBuilder kubernetes(arena);
  kubernetes.AddList("namespaces", config.kubernetes->namespaces);
  // A caBundle changes, so a webhook is followed rather than written down.
  if (!webhook_namespaces.empty()) {
    const Node* rule =
        MapBuilder(arena).Add("kind", "webhook").AddList("namespaces", webhook_namespaces).Build();
    kubernetes.Add("auto", arena.List({}, {&rule, 1}));
  }
  const std::vector<config::yaml::Entry> top = {
      {arena.Scalar({}, "kubernetes"), kubernetes.Build()},
      {arena.Scalar({}, "targets"), arena.List({}, targets)}};
  return config::yaml::Write(*arena.Map({}, top)) + comments;
}

}  // namespace sloprobe::app
