#include "config/keys/target_reader.h"

#include <string>

#include "base/hash.h"
#include "base/text.h"
#include "base/url.h"
#include "config/address.h"
#include "config/keys/target_keys.h"
#include "slo/policy_warnings.h"

namespace sloprobe::config {
namespace {

uint64_t HashPolicy(const slo::Policy& policy) {
  uint64_t hash = 0;
  const auto mix = [&hash](std::initializer_list<int64_t> numbers) {
    for (const int64_t number : numbers) hash = StableHash("", hash + number);
  };
  const slo::LatencyObjective latency = policy.latency.value_or(slo::LatencyObjective());
  mix({policy.objective.parts_per_billion, latency.threshold.count(),
       latency.objective.parts_per_billion, policy.window.length.count(),
       policy.startup_grace.count(), policy.failure_threshold, policy.success_threshold,
       policy.alerts.min_failures});
  for (const slo::Tier& tier : policy.alerts.tiers) {
    mix({tier.short_window.count(), tier.long_window.count(), tier.factor_thousandths});
  }
  return hash;
}

std::string ReadTargetName(const yaml::Value& value) {
  value.Check(CheckTargetName(value.Word()));
  return std::string(value.Word());
}

// Empty unless the host is SERVICE.NAMESPACE.svc, with the cluster's domain or without.
std::string NamespaceInUrl(std::string_view url) {
  const std::string host = ToLower(HostOfAuthority(SplitAddress(url).authority));
  const std::vector<std::string_view> labels = Split(host, '.');
  return labels.size() >= 3 && labels[2] == "svc" ? std::string(labels[1]) : "";
}

}  // namespace

TargetReader::TargetReader(const yaml::Value& defaults, const yaml::Value& objective,
                           ModuleCatalog& catalog)
    : catalog_(catalog) {
  yaml::Fields fields(defaults);
  TargetPlan& plan = defaults_->plan;
  plan.target.policy = Intern({});
  ReadShared(fields, plan);
  if (plan.target.dependency) {
    slo::Dependency dependency = *plan.target.dependency;
    dependency.inherited = true;
    plan.target.dependency = std::make_shared<const slo::Dependency>(std::move(dependency));
    dependency_keys_.emplace("", fields["depends_on"]);
  }
  slo::Policy policy = *plan.target.policy;
  policy.objective = objective.Parsed(ParseObjective).value_or(policy.objective);
  if (policy.latency && !plan.latency_has_objective) policy.latency->objective = policy.objective;
  plan.target.policy = Intern(policy);

  defaults_->plain_modules = catalog.All();
  if (const yaml::Value module = fields["module"]) {
    module.Check(CheckModuleName(module.Word(), defaults_->plain_modules));
    defaults_->module = module.Word();
  }
  default_blocks_ = ProberBlocks(fields);
  for (const yaml::Value& block : default_blocks_) catalog.CheckAlone(block);
  for (const auto& [name, plain] : defaults_->plain_modules) {
    // A clash with `defaults` is an error only for a target that uses the module.
    yaml::Problems clashes;
    if (const auto module = catalog.Variant(name, DefaultBlocksFor(ProberName(*plain)), clashes)) {
      defaults_->modules.emplace(name, module);
    } else {
      defaults_->modules.emplace(name, Invalid("{} does not go with defaults: {}", Quote(name),
                                               Message(clashes.status())));
    }
  }
}

void TargetReader::ReadShared(yaml::Fields& fields, TargetPlan& plan) {
  const std::shared_ptr<const slo::Policy> before = plan.target.policy;
  ReadSharedKeys(fields, plan);
  if (plan.target.policy != before) plan.target.policy = Intern(*plan.target.policy);
}

std::shared_ptr<const slo::Policy> TargetReader::Intern(const slo::Policy& policy) {
  const uint64_t hash = HashPolicy(policy);
  for (auto [known, end] = policies_.equal_range(hash); known != end; ++known) {
    if (*known->second == policy) return known->second;
  }
  return policies_.emplace(hash, std::make_shared<const slo::Policy>(policy))->second;
}

std::vector<yaml::Value> TargetReader::DefaultBlocksFor(std::string_view prober) const {
  std::vector<yaml::Value> blocks = default_blocks_;
  std::erase_if(blocks,
                [prober](const yaml::Value& block) { return !TakesBlock(prober, block.key()); });
  return blocks;
}

void TargetReader::Add(const yaml::Value& value, TargetSource source) {
  const yaml::Node no_keys = {value.place(), {}};
  yaml::Fields fields(value.is_map() ? value : yaml::Value(no_keys, value.problems()));
  const yaml::Value url = value.is_map() ? fields["url"] : value;
  yaml::AtMostOne({url, fields["workload"]});

  TargetPlan plan = defaults_->plan;
  plan.target.source = source;
  plan.target.name = ReadTargetName(fields["name"]);
  plan.target.renamed_from = ReadTargetName(fields["renamed_from"]);
  if (!plan.target.renamed_from.empty()) renames_.push_back(fields["renamed_from"]);
  ReadShared(fields, plan);
  std::optional<Target> target = fields["workload"] ? FinishWorkload(fields, std::move(plan))
                                                    : FinishUrl(url, fields, std::move(plan));
  if (!target) return;
  if (target->cluster().workload) cluster_keys_.push_back(fields["workload"]);
  if (target->cluster().lease) cluster_keys_.push_back(fields["lease"]);
  if (fields["depends_on"]) dependency_keys_.emplace(target->name, fields["depends_on"]);
  Keep(value, *std::move(target));
}

std::optional<Target> TargetReader::FinishUrl(const yaml::Value& url, yaml::Fields& fields,
                                              TargetPlan plan) {
  if (url.Word().empty()) url.Error("a URL is required, such as api.svc:8080/healthz");
  const std::shared_ptr<const Module> module = ChooseModule(url, fields);
  ReadClusterKeys(fields, fields["lease"] ? NamespaceInUrl(url.Word()) : "", plan.cluster);
  if (module == nullptr || url.Word().empty()) return std::nullopt;
  url.Check(CheckTargetAddress(url.Word(), *module));
  fields["labels"].Check(CheckLabelsSuit(plan.target.labels, *module));
  return std::move(plan).Finish(url.Word(), module);
}

std::optional<Target> TargetReader::FinishWorkload(yaml::Fields& fields, TargetPlan plan) {
  std::vector<yaml::Value> unused = ProberBlocks(fields);
  if (fields["module"]) unused.push_back(fields["module"]);
  for (const yaml::Value& key : unused) {
    key.Error("has no effect, as the pods of a workload say how they are probed");
  }
  const std::optional<WorkloadKey> workload = fields["workload"].Parsed(ParseWorkloadKey);
  // With a stand-in, a mistake in `workload` brings no others after it.
  plan.cluster.workload = workload.value_or(WorkloadKey{.object = {.ns = "default"}});
  ReadClusterKeys(fields, plan.cluster.workload->object.ns, plan.cluster);
  if (fields["timeout"]) plan.cluster.pod_timeout = plan.timeout;
  if (!workload) return std::nullopt;
  return std::move(plan).Finish(workload->ToString(), KubeletModule());
}

std::shared_ptr<const Module> TargetReader::ChooseModule(const yaml::Value& url,
                                                         yaml::Fields& fields) {
  const yaml::Value asked = fields["module"];
  const yaml::Value& blamed = asked ? asked : url;
  const std::vector<yaml::Value> own_blocks = ProberBlocks(fields);
  const absl::StatusOr<std::string> name = defaults_->ChooseModule(asked.Word(), url.Word());
  if (!blamed.Check(name.status())) return nullptr;

  std::string_view prober = ProberName(*defaults_->plain_modules.at(*name));
  if (prober == "http" && fields["journey"]) prober = "journey";
  std::vector<yaml::Value> blocks = DefaultBlocksFor(prober);
  for (const yaml::Value& block : own_blocks) {
    if (TakesBlock(prober, block.key())) {
      blocks.push_back(block);
    } else if (!prober.empty()) {
      block.Error("has no effect, as module {} uses the {} prober; name another module",
                  Quote(*name), prober);
    }
  }
  std::shared_ptr<const Module> module = catalog_.Variant(*name, blocks, url.problems());
  return module != nullptr && blamed.Check(CheckRunnable(*module)) ? module : nullptr;
}

void TargetReader::Keep(const yaml::Value& place, Target target) {
  const Target& kept = *targets_.emplace_back(std::make_shared<const Target>(std::move(target)));
  if (const auto [first, is_new] = places_.emplace(kept.name, place.place()); !is_new) {
    place.Error("{} is also the name of the target at {}; give one another name", Quote(kept.name),
                first->second.ToString());
  }
  ++like_targets_.try_emplace({kept.policy.get(), kept.interval}, LikeTargets{place, kept.name})
        .first->second.count;
}

TargetList TargetReader::Finish() {
  for (const yaml::Value& rename : renames_) {
    if (const auto [other, is_new] = places_.emplace(rename.Word(), rename.place()); !is_new) {
      rename.Error("{} is still in use at {}; only one target can have its history",
                   Quote(rename.Word()), other->second.ToString());
    }
  }
  for (const auto& [kind, like] : like_targets_) {
    const std::string others = like.count > 1 ? fmt::format(" and {} more", like.count - 1) : "";
    for (const std::string& warning : slo::PolicyWarnings(*kind.first, kind.second)) {
      like.first.Warn("{}{}: {}", Quote(like.name), others, warning);
    }
  }
  return std::move(targets_);
}

}  // namespace sloprobe::config
