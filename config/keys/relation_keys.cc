#include "config/keys/relation_keys.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/nearest.h"
#include "base/text.h"
#include "base/url.h"
#include "config/keys/policy_keys.h"
#include "config/keys/target_keys.h"
#include "config/later_names.h"
#include "config/request_rules.h"
#include "config/target_rules.h"
#include "slo/derived/lineage.h"
#include "slo/policy_warnings.h"

namespace sloprobe::config {
namespace {

// Sorted.
std::vector<std::string> ReadLinkedNames(const yaml::Value& list, size_t most) {
  const std::vector<yaml::Value> items = list.Items();
  if (items.size() > most) {
    list.Error("holds more than {} names", most);
    return {};
  }
  std::set<std::string> names;
  for (const yaml::Value& item : items) {
    if (item.Word().empty()) item.Error("needs the name of a target or a composite");
    if (item.Word().empty() || !item.Check(CheckTargetName(item.Word()))) continue;
    if (!names.emplace(item.Word()).second)
      item.Error("{} is listed twice", Quote(RedactUrl(item.Word())));
  }
  return {names.begin(), names.end()};
}

void ReadMembers(const yaml::Value& value, slo::Composition& composition) {
  if (!value.is_map()) {
    composition.names = ReadLinkedNames(value, slo::kMostMembers);
    if (value.Items().empty())
      value.Error("needs members, such as [login, cart] or {{labels: {{role: edge}}}}");
    return;
  }
  yaml::Fields fields(value);
  if (fields["labels"].Entries().empty())
    value.Error("needs labels, such as {{labels: {{role: edge}}}}");
  composition.labels = ReadLabelsToMatch(fields["labels"]);
}

// Gives the key that has the members.
yaml::Value ReadComposition(const yaml::Value& composite, yaml::Fields& fields,
                            slo::Composition& composition) {
  using Rule = slo::Composition::Rule;
  const yaml::Value at_least = fields["at_least"];
  const yaml::Value of = fields["of"];
  yaml::AtMostOne({fields["all_of"], fields["any_of"], at_least});
  if (of.written() && !at_least) of.Error("goes with at_least, such as at_least: 2");
  composition.rule = fields["any_of"].written() ? Rule::kAnyOf : Rule::kAllOf;
  if (at_least) composition.rule = Rule::kAtLeast;
  const yaml::Value members = at_least ? of : fields[Name(composition.rule)];
  if (members.written() || at_least) {
    ReadMembers(members, composition);
  } else if (!of.written()) {
    composite.Error("needs all_of, any_of, or at_least and of");
  }
  composition.at_least = at_least.Integer(1, slo::kMostMembers, 1);
  if (const size_t count = composition.names.size(); count > 0 && composition.at_least > count) {
    at_least.Error("{} is more than its {} member{}", composition.at_least, count,
                   count == 1 ? "" : "s");
  }
  composition.interval = fields["interval"].Parsed(ParseInterval).value_or(Millis());
  return members;
}

// What a composite takes from `defaults`. Its members' time is excused already, if it is to be.
TargetPlan PlanForComposites(TargetPlan plan) {
  slo::Policy policy = *plan.target.policy;
  policy.latency.reset();
  policy.startup_grace = {};
  plan.target.policy = std::make_shared<const slo::Policy>(std::move(policy));
  if (plan.target.dependency) {
    slo::Dependency dependency = *plan.target.dependency;
    dependency.excuse = false;
    plan.target.dependency = std::make_shared<const slo::Dependency>(std::move(dependency));
  }
  return plan;
}

Composite ReadComposite(yaml::Fields& fields, TargetPlan plan) {
  ReadSloKeys(fields, plan);
  const slo::Policy& policy = *plan.target.policy;
  if (policy.latency)
    fields["slo"].Error("a composite has no latency; put that SLO on its members");
  if (const yaml::Value grace = fields.Unlisted("startup_grace"); policy.startup_grace > Millis(0))
    grace.Error("has no effect on a composite; put it on its members");
  fields["labels"].Check(CheckLabelIsFree(plan.target.labels, "member", "composite"));
  plan.target.interval = {};
  return {plan.target.rules(), plan.target.runbook};
}

slo::Lineage LineageOf(const Config& config) {
  std::vector<slo::Relative> all;
  all.reserve(config.targets.size() + config.composites.size());
  for (const auto& [name, composite] : config.composites) all.push_back({name, composite.rules});
  for (const auto& target : config.targets) all.push_back({target->name, target->rules()});
  return {std::move(all), true};
}

// `known` is sorted.
void CheckNamesExist(std::string_view owner, const yaml::Value& list, std::string_view meanwhile,
                     const std::vector<std::string_view>& known, const Config& config) {
  if (list.is_map()) {
    CheckNamesExist(owner, list["targets"], meanwhile, known, config);
    return;
  }
  for (const yaml::Value& item : list.Items()) {
    if (item.problems().full() || std::ranges::binary_search(known, item.Word())) continue;
    const std::string name = Quote(RedactUrl(item.Word()));
    if (FindRequestSlo(config.request_slos, item.Word())) {
      item.Error("{} is a request SLO, which is never down; name a target or a composite", name);
      continue;
    }
    if (MayTurnUp(item.Word(), config)) {
      item.Warn("{} is not in this file; {} unless a target file, /probe or Kubernetes brings it",
                name, meanwhile);
      continue;
    }
    std::vector<std::string_view> others = known;
    std::erase(others, owner);
    const std::string near = DidYouMean(item.Word(), others);
    item.Error("no target or composite is named {}{}", name,
               near.empty() ? HintForUnknownName(item.Word(), config) : near);
  }
}

void CheckComposite(const slo::Relative& composite, const yaml::Value& place,
                    const Config& config) {
  const size_t needed = composite.rules.composition->at_least;
  if (composite.chooses_by_labels() && composite.members.size() < needed &&
      !composite.may_have_more_members && !FindsMoreTargets(config)) {
    if (needed > 1)
      place.Error("at_least is {}, but these labels choose only {}", needed,
                  composite.members.size());
    if (needed == 1)
      place.Warn("no target has these labels, so {} is unknown", Quote(composite.name));
  }
  const int64_t stamps = composite.slowest / composite.rules.interval;
  const int64_t threshold = composite.rules.policy->failure_threshold;
  if (composite.rules.composition->interval == Millis(0) && threshold > 1 && stamps >= threshold) {
    place.Warn(
        "one failed probe of its slowest member is {} failures of {}, and can page; probe the "
        "members alike, or set its interval",
        stamps, Quote(composite.name));
  }
  for (const std::string& warning :
       slo::PolicyWarnings(*composite.rules.policy, composite.rules.interval)) {
    place.Warn("{}: {}", Quote(composite.name), warning);
  }
}

}  // namespace

void ReadDependency(const yaml::Value& value, std::shared_ptr<const slo::Dependency>& dependency) {
  if (!value.written()) return;
  slo::Dependency read;
  if (value.is_map()) {
    yaml::Fields fields(value);
    if (!fields["targets"].written())
      value.Error("needs targets, such as {{targets: [bank], excuse: true}}");
    read = {ReadLinkedNames(fields["targets"], slo::kMostParents), fields["excuse"].Bool()};
  } else {
    read.parents = ReadLinkedNames(value, slo::kMostParents);
  }
  dependency =
      read.parents.empty() ? nullptr : std::make_shared<const slo::Dependency>(std::move(read));
}

void ReadComposites(const yaml::Value& value, Config& config, LinkPlaces& places) {
  if (!value) return;
  const TargetPlan usual = PlanForComposites(config.defaults->plan);
  std::unordered_set<std::string_view> targets;
  for (const auto& target : config.targets) targets.insert({target->name, target->renamed_from});
  for (const yaml::Value& item : value.Items()) {
    if (value.problems().full()) return;
    yaml::Fields fields(item);
    if (!item.is_map()) continue;
    const yaml::Value key = fields["name"];
    const std::string name = key.RequiredWord("shop");
    key.Check(CheckTargetName(name));
    slo::Composition composition;
    const yaml::Value members = ReadComposition(item, fields, composition);
    Composite composite = ReadComposite(fields, usual);
    composite.rules.composition = std::make_shared<const slo::Composition>(std::move(composition));
    if (name.empty()) continue;
    if (targets.contains(name))
      key.Error("{} is also a target's name; give one another", Quote(name));
    if (const auto [first, is_new] = places.members.emplace(name, members); !is_new) {
      key.Error("{} is also the name of the composite at {}; give one another name", Quote(name),
                first->second.place().ToString());
    }
    if (fields["depends_on"]) places.parents.emplace(name, fields["depends_on"]);
    config.composites.emplace(name, std::move(composite));
  }
}

void CheckLinks(const Config& config, const LinkPlaces& places) {
  if (places.members.empty() && places.parents.empty()) return;
  std::vector<std::string_view> known;
  known.reserve(config.targets.size() + config.composites.size());
  for (const auto& target : config.targets) known.push_back(target->name);
  for (const auto& [name, composite] : config.composites) known.push_back(name);
  std::ranges::sort(known);
  for (const auto& [name, key] : places.members)
    CheckNamesExist(name, key, "it is unknown", known, config);
  for (const auto& [name, key] : places.parents)
    CheckNamesExist(name, key, "it blocks nothing", known, config);

  const slo::Lineage lineage = LineageOf(config);
  for (const slo::LineageFault& fault : lineage.faults()) {
    const LinkPlaces::ByName& kind = fault.by_parent ? places.parents : places.members;
    kind.at(kind.contains(fault.path.front()) ? fault.path.front() : "").Error("{}", fault.Text());
  }
  for (const auto& [name, key] : places.members) CheckComposite(*lineage.Find(name), key, config);
}

}  // namespace sloprobe::config
