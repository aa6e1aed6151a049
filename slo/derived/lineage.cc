#include "slo/derived/lineage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "slo/store/rules_codec.h"

namespace sloprobe::slo {
namespace {

using RelativeSet = std::unordered_set<const Relative*>;

// For a composite that has no member to take one from.
constexpr Millis kUsualInterval = std::chrono::seconds(10);

// `start`, and all that `links` lead to from there.
template <typename Links>
RelativeSet Reachable(std::vector<const Relative*> start, Links links) {
  RelativeSet found(start.begin(), start.end());
  while (!start.empty()) {
    const Relative* const next = start.back();
    start.pop_back();
    for (const Relative* linked : links(next)) {
      if (found.insert(linked).second) start.push_back(linked);
    }
  }
  return found;
}

std::vector<const Relative*> LinksOf(const Relative* relative) {
  std::vector<const Relative*> links = relative->members;
  links.insert(links.end(), relative->parents.begin(), relative->parents.end());
  return links;
}

// Members that have gone count too, or their short outages would fall between its stamps.
Millis GridOf(const Relative& composite) {
  if (composite.rules.composition->interval > Millis(0))
    return composite.rules.composition->interval;
  std::optional<Millis> shortest;
  for (const Relative* member : composite.members) {
    if (member->rules.configured() && (!shortest || member->rules.interval < *shortest))
      shortest = member->rules.interval;
  }
  return shortest.value_or(kUsualInterval);
}

// Works out what follows from a relative's links, once that is done for those that they lead to.
void Summarise(Relative& relative) {
  if (relative.is_composite()) {
    relative.rules.interval = GridOf(relative);
    relative.extent = {};
    for (const Relative* member : relative.members)
      relative.extent = relative.extent.Joined(member->extent);
  }
  relative.slowest = relative.rules.interval;
  for (const Relative* member : relative.members) {
    if (member->in_use) relative.slowest = std::max(relative.slowest, member->slowest);
  }
  relative.digest = StableHash(fmt::format("{} {} {} {} {}", relative.exists, relative.in_use,
                                           relative.may_have_more_members, relative.name,
                                           EncodeRules(relative.rules)));
  for (const Relative* linked : LinksOf(&relative)) {
    relative.depth = std::max(relative.depth, linked->depth + 1);
    relative.margin = std::max(relative.margin, linked->margin);
    relative.digest = StableHash(std::to_string(linked->digest), relative.digest);
  }
  relative.margin += 2 * relative.slowest;
}

class Linker {
 public:
  Linker(Lineage::Relatives& relatives, std::vector<LineageFault>& faults)
      : relatives_(relatives), faults_(faults) {}

  void Link(bool complete) {
    LinkNames();
    LinkLabels(complete);
    LinkInheritedParents();
    DropUnlinked();
    for (auto& [name, relative] : relatives_) Visit(relative);
  }

 private:
  std::vector<const Relative*> Named(const std::vector<std::string>& names) {
    std::vector<const Relative*> named;
    named.reserve(names.size());
    for (const std::string& name : names) {
      named.push_back(
          &relatives_.try_emplace(name, Relative{.name = name, .exists = false, .in_use = false})
               .first->second);
    }
    return named;
  }

  void LinkNames() {
    for (auto& [name, relative] : relatives_) {
      const Rules& rules = relative.rules;
      if (rules.composition) relative.members = Named(rules.composition->names);
      if (rules.dependency && !rules.dependency->inherited)
        relative.parents = Named(rules.dependency->parents);
    }
  }

  void LinkLabels(bool complete) {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const Relative*>> by_label;
    std::vector<Relative*> choosers;
    for (auto& [name, relative] : relatives_) {
      if (relative.chooses_by_labels()) choosers.push_back(&relative);
      // One that was only imported has no labels of its own.
      if (!relative.rules.configured() && !relative.is_composite()) continue;
      for (const auto& [label, value] : relative.rules.labels)
        by_label[{label, value}].push_back(&relative);
    }
    for (Relative* composite : choosers) {
      const Labels& wanted = composite->rules.composition->labels;
      const std::vector<const Relative*>* fewest = nullptr;
      for (const auto& [label, value] : wanted) {
        const std::vector<const Relative*>& having = by_label[{label, value}];
        if (fewest == nullptr || having.size() < fewest->size()) fewest = &having;
      }
      if (fewest == nullptr) continue;
      std::ranges::copy_if(*fewest, std::back_inserter(composite->members),
                           [&](const Relative* candidate) {
                             return std::ranges::includes(candidate->rules.labels, wanted);
                           });
      composite->may_have_more_members = !complete;
    }
    DropChosenWholes(choosers);
    for (Relative* composite : choosers) {
      if (std::cmp_less_equal(std::ranges::count_if(composite->members, &Relative::in_use),
                              kMostMembers))
        continue;
      faults_.push_back({LineageFault::Kind::kTooManyMembers, {composite->name}});
      composite->members.clear();
      composite->may_have_more_members = true;
    }
  }

  // A composite often has the labels that it chooses by, and so may one that it is a part of.
  void DropChosenWholes(const std::vector<Relative*>& choosers) {
    std::unordered_map<const Relative*, std::vector<const Relative*>> part_of;
    for (const auto& [name, relative] : relatives_) {
      for (const Relative* member : relative.members) {
        if (member->is_composite()) part_of[member].push_back(&relative);
      }
    }
    for (Relative* composite : choosers) {
      const RelativeSet wholes =
          Reachable({composite}, [&](const Relative* part) -> auto& { return part_of[part]; });
      std::erase_if(composite->members,
                    [&](const Relative* member) { return wholes.contains(member); });
    }
  }

  // Whatever the parents of `defaults` rest on cannot rest on them in turn.
  void LinkInheritedParents() {
    std::map<std::vector<std::string>, RelativeSet> spared;
    std::vector<Relative*> heirs;
    for (auto& [name, relative] : relatives_) {
      const auto& dependency = relative.rules.dependency;
      if (!dependency || !dependency->inherited) continue;
      const auto [under, is_new] = spared.try_emplace(dependency->parents);
      if (is_new) under->second = Reachable(Named(dependency->parents), LinksOf);
      if (!under->second.contains(&relative)) heirs.push_back(&relative);
    }
    for (Relative* heir : heirs) heir->parents = Named(heir->rules.dependency->parents);
  }

  void DropUnlinked() {
    std::vector<const Relative*> resting;
    for (const auto& [name, relative] : relatives_) {
      if (relative.is_composite() || relative.rules.dependency) resting.push_back(&relative);
    }
    const RelativeSet linked = Reachable(std::move(resting), LinksOf);
    std::erase_if(relatives_, [&](const auto& entry) { return !linked.contains(&entry.second); });
  }

  void Visit(Relative& relative) {
    if (!visited_.insert(&relative).second) return;
    path_.push_back(&relative);
    const size_t dropped = std::erase_if(
        relative.members, [this](const Relative* member) { return !Follow(*member, false); });
    relative.may_have_more_members |= dropped > 0;
    std::erase_if(relative.parents,
                  [this](const Relative* parent) { return !Follow(*parent, true); });
    path_.pop_back();
    Summarise(relative);
  }

  // False if the link from the end of the path to `linked` must be left out.
  bool Follow(const Relative& linked, bool by_parent) {
    LineageFault fault = {.by_parent = by_parent};
    if (const auto again = std::ranges::find(path_, &linked); again != path_.end()) {
      fault.path = {path_.back()->name};
      for (auto step = again; step != path_.end(); ++step) fault.path.push_back((*step)->name);
    } else {
      if (path_.size() <= kDeepestNesting) Visit(relatives_.at(linked.name));
      if (path_.size() <= kDeepestNesting && linked.depth < kDeepestNesting) return true;
      fault.kind = LineageFault::Kind::kTooDeep;
      fault.path = {path_.back()->name, linked.name};
    }
    faults_.push_back(std::move(fault));
    return false;
  }

  Lineage::Relatives& relatives_;
  std::vector<LineageFault>& faults_;
  RelativeSet visited_;
  std::vector<const Relative*> path_;
};

}  // namespace

std::string LineageFault::Text() const {
  std::vector<std::string> names;
  std::ranges::transform(path, std::back_inserter(names), Quote);
  if (kind == Kind::kCycle)
    return fmt::format("this is a cycle: {}", fmt::join(names, " rests on "));
  if (kind == Kind::kTooManyMembers)
    return fmt::format("the labels of {} choose more than {} members", names.front(), kMostMembers);
  return fmt::format(
      "{} is in a chain of more than {} members and dependencies, or in a cycle that long",
      fmt::join(names, " on "), kDeepestNesting);
}

Lineage::Lineage(std::vector<Relative> all, bool complete) : complete_(complete) {
  for (Relative& relative : std::exchange(all, {})) {
    std::string name = relative.name;
    relatives_.try_emplace(std::move(name), std::move(relative));
  }
  Linker(relatives_, faults_).Link(complete);
}

// A server says which targets it probes. Of a store, only the configuration and the clock can tell.
std::vector<Relative> Lineage::RelativesIn(const Catalog& catalog, const Rulebook& rulebook,
                                           WallTime now) {
  const bool knows_use =
      !catalog.lacks_targets &&
      std::ranges::any_of(catalog.entries, [](const auto& entry) { return entry.second.tracked; });
  std::vector<Relative> all;
  all.reserve(rulebook.composites.size() + catalog.entries.size());
  // The first of a name counts.
  for (const auto& [name, rules] : rulebook.composites) all.push_back({name, rules});
  for (const auto& [name, entry] : catalog.entries) {
    if (rulebook.For(name, entry.rules).counts_requests()) continue;
    const bool recent = !entry.extent.empty() && !IsLongGap(entry.extent.last, now);
    const bool in_use = entry.tracked || rulebook.targets.contains(name) ||
                        (recent && !entry.removed && !knows_use);
    all.push_back({name, rulebook.For(name, entry.rules), true, in_use, entry.extent.range()});
  }
  for (const auto& [name, rules] : rulebook.targets) {
    if (!catalog.entries.contains(name) && !rules.counts_requests()) all.push_back({name, rules});
  }
  return all;
}

const Relative* Lineage::Find(std::string_view name) const {
  const auto found = relatives_.find(name);
  return found == relatives_.end() ? nullptr : &found->second;
}

std::vector<const Relative*> AllUnder(const Relative& relative) {
  const RelativeSet all = Reachable({&relative}, LinksOf);
  return {all.begin(), all.end()};
}

}  // namespace sloprobe::slo
