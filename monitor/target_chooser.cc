#include "monitor/target_chooser.h"

#include <algorithm>
#include <deque>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <utility>

namespace sloprobe::monitor {
namespace {

SkippedTarget NameClash(const std::string& name) { return {name, "another target has this name"}; }

// The binding stops compiling when Target gains a field, so that none is left out. Modules compare
// by address, which holds while a configuration is in force.
auto DefinitionOf(const config::Target& target) {
  const auto& [name, url, hostname, source, module, interval, timeout, endpoints, labels, runbook,
               renamed_from, policy, cluster_terms, dependency] = target;
  static const slo::Dependency kNoParents;
  return std::tie(name, url, hostname, source, module, interval, timeout, endpoints, labels,
                  runbook, renamed_from, *policy, target.cluster(),
                  dependency ? *dependency : kNoParents);
}

}  // namespace

// Names in the order in which they were first added.
class TargetChooser::NameList {
 public:
  void Add(const std::string& name) {
    if (!seen_.contains(name)) seen_.insert(names_.emplace_back(name));
  }
  void AddAll(const config::TargetList& targets) {
    for (const TargetPointer& target : targets) Add(target->name);
  }

  const std::deque<std::string>& names() const { return names_; }

 private:
  std::deque<std::string> names_;
  std::unordered_set<std::string_view> seen_;  // Points into names_.
};

bool TargetChooser::Claim::operator<(const Claim& other) const {
  return std::tie(*origin, position) < std::tie(*other.origin, other.position);
}

TargetChanges TargetChooser::Configure(std::shared_ptr<const config::Config> config,
                                       Offer from_files) {
  config_ = std::move(config);
  NameList touched;
  Replace({config::TargetSource::kConfig}, {config_->targets}, touched);
  Replace({config::TargetSource::kFile}, std::move(from_files), touched);
  adoptions_.Remake(*config_);
  touched.AddAll(adoptions_.targets());
  for (const auto& [name, use] : names_) touched.Add(name);
  return Decide(touched, Put::kAll);
}

TargetChanges TargetChooser::Update(Offers offers) {
  NameList touched;
  for (auto& [origin, offer] : offers) Replace(origin, std::move(offer), touched);
  return Decide(touched);
}

absl::StatusOr<AdoptionOutcome> TargetChooser::Adopt(const Adoption& adoption, SteadyTime now) {
  if (const std::string* name = adoptions_.Renew(adoption, now)) {
    const auto use = names_.find(*name);
    return AdoptionOutcome{.name = *name, .adopted = use != names_.end() && !use->second.holder};
  }

  const absl::StatusOr<TargetPointer> target = MakeAdoptedTarget(*config_, adoption);
  if (!target.ok()) return target.status();
  AdoptionOutcome outcome = {.name = (*target)->name};
  if (IsOffered(*target) || !shard_.Owns(outcome.name)) return outcome;
  outcome.refusal = adoptions_.Add(adoption, *target, config_->on_demand.max_adopted, now);
  if (!outcome.refusal.ok()) return outcome;

  NameList touched;
  touched.Add(outcome.name);
  outcome.adopted = true;
  outcome.changes = Decide(touched);
  return outcome;
}

TargetChanges TargetChooser::DropIdleAdoptions(SteadyTime now) {
  NameList touched;
  for (const std::string& name : adoptions_.DropIdle(now)) touched.Add(name);
  return Decide(touched);
}

std::vector<SkippedTarget> TargetChooser::Skipped() const {
  std::set<Claim> lost;
  for (const std::string& name : clashing_names_) {
    const std::vector<Claim>& claims = names_.at(name).claims;
    lost.insert(claims.begin() + 1, claims.end());
  }
  std::vector<SkippedTarget> all;
  all.reserve(lost.size());
  for (const Claim& claim : lost) all.push_back(NameClash(claim.target->name));
  for (const auto& [name, composite] : config_->composites) {
    if (names_.contains(name)) all.push_back({name, "a composite has this name"});
  }
  for (const auto& [origin, skipped] : skipped_) {
    all.insert(all.end(), skipped.begin(), skipped.end());
  }
  return all;
}

std::vector<Mistake> TargetChooser::Mistakes() const {
  std::vector<Mistake> all;
  for (const auto& [origin, mistakes] : mistakes_) {
    all.insert(all.end(), mistakes.begin(), mistakes.end());
  }
  return all;
}

void TargetChooser::Replace(const Origin& origin, Offer offer, NameList& touched) {
  const auto entry = offered_.try_emplace(origin).first;
  const Origin* key = &entry->first;
  config::TargetList& targets = entry->second;
  touched.AddAll(offer.targets);
  touched.AddAll(targets);

  for (const TargetPointer& target : targets) {
    std::erase_if(names_.at(target->name).claims,
                  [key](const Claim& claim) { return claim.origin == key; });
  }
  targets = std::move(offer.targets);
  for (size_t position = 0; position < targets.size(); ++position) {
    const Claim claim = {key, position, targets[position]};
    std::vector<Claim>& claims = names_[claim.target->name].claims;
    claims.insert(std::ranges::upper_bound(claims, claim, std::less<>()), claim);
  }
  if (targets.empty()) offered_.erase(entry);

  skipped_.erase(origin);
  if (!offer.skipped.empty()) skipped_.emplace(origin, std::move(offer.skipped));
  mistakes_.erase(origin);
  if (!offer.mistakes.empty()) mistakes_.emplace(origin, std::move(offer.mistakes));
}

// Each step needs the one before it to be done for all names.
TargetChanges TargetChooser::Decide(const NameList& touched, Put put) {
  TargetChanges changes;
  NameList affected;
  for (const std::string& name : touched.names()) SettleClaims(name, affected, changes);
  NameList former_names;
  for (const std::string& name : affected.names()) Choose(name, put, former_names, changes);
  for (const std::string& name : former_names.names()) ReviewRename(name, changes);
  return changes;
}

void TargetChooser::SettleClaims(const std::string& name, NameList& affected,
                                 TargetChanges& changes) {
  affected.Add(name);
  NameUse& use = names_[name];
  if (use.claims.size() < 2) {
    clashing_names_.erase(name);
  } else if (clashing_names_.insert(name).second) {
    changes.name_clashes.push_back(NameClash(name));
  }

  const TargetPointer holder = use.claims.empty() ? nullptr : use.claims.front().target;
  if (holder == use.holder) return;
  // An adopted target yields to one that probes the same, whatever its name, and returns after it.
  if (use.holder) {
    // Any that is alike will do. This is the oldest, so no old configuration is kept alive.
    holders_.erase(holders_.lower_bound(use.holder));
    affected.AddAll(adoptions_.FindAlike(use.holder));
  }
  if (holder) {
    holders_.insert(holder);
    affected.AddAll(adoptions_.FindAlike(holder));
  }
  use.holder = holder;
}

void TargetChooser::Choose(const std::string& name, Put put, NameList& former_names,
                           TargetChanges& changes) {
  ++decisions_;
  if (heirs_.contains(name)) former_names.Add(name);
  NameUse& use = names_[name];
  const TargetPointer before = use.chosen;
  const TargetPointer after = BestFor(name, use);
  if (put == Put::kChanged && before && after && DefinitionOf(*before) == DefinitionOf(*after)) {
    return;
  }

  if (before && !before->renamed_from.empty()) {
    const auto [first, last] = heirs_.equal_range(before->renamed_from);
    heirs_.erase(
        std::find_if(first, last, [&](const auto& heir) { return heir.second == before; }));
    former_names.Add(before->renamed_from);
  }
  if (after && !after->renamed_from.empty()) {
    heirs_.emplace(after->renamed_from, after);
    former_names.Add(after->renamed_from);
  }

  if (after) {
    changes.put.push_back(after);
  } else if (before) {
    changes.removed.push_back(name);
  }
  use.chosen = after;
  if (!use.holder && !use.chosen) names_.erase(name);
}

void TargetChooser::ReviewRename(const std::string& former_name, TargetChanges& changes) {
  const auto [first, last] = heirs_.equal_range(former_name);
  if (first != last && names_.contains(former_name)) {
    if (held_names_.insert(former_name).second) changes.held_renames.push_back(first->second);
    return;
  }
  held_names_.erase(former_name);
  for (auto heir = first; heir != last; ++heir) changes.renamed.push_back(heir->second);
}

TargetChooser::TargetPointer TargetChooser::BestFor(const std::string& name,
                                                    const NameUse& use) const {
  if (config_->composites.contains(name)) return nullptr;
  if (use.holder) return shard_.Owns(name) ? use.holder : nullptr;
  const TargetPointer adopted = adoptions_.Find(name);
  return adopted && !IsOffered(adopted) ? adopted : nullptr;
}

bool TargetChooser::IsOffered(const TargetPointer& adopted) const {
  const auto use = names_.find(adopted->name);
  return (use != names_.end() && use->second.holder) ||
         config_->composites.contains(adopted->name) ||
         (adopted->hostname.empty() && holders_.contains(adopted));
}

}  // namespace sloprobe::monitor
