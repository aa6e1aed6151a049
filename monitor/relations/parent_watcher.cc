#include "monitor/relations/parent_watcher.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "monitor/relations/polling.h"
#include "monitor/transition_log.h"

namespace sloprobe::monitor {
namespace {

// The newest verdicts are read twice, in case one of them came late.
constexpr Millis kParentOverlap = std::chrono::minutes(1);

void SetBlocking(const slo::ListedHistory& child, const slo::Blocking& blocking) {
  const slo::Transitions changes = child.history->Lock()->SetBlocking(blocking);
  LogTransitions(child.listing->name, changes, "", "no parent blocks it");
}

}  // namespace

void ParentWatcher::Configure(const slo::Lineage& lineage,
                              const std::vector<slo::ListedHistory>& listed) {
  std::map<std::string, Parent> before = std::exchange(parents_, {});
  const auto follow = [&](const slo::Relative* relative) {
    if (auto known = before.extract(relative->name);
        known && known.mapped().digest == relative->digest)
      parents_.insert(std::move(known));
    Parent& parent = parents_
                         .try_emplace(relative->name, Parent{relative, relative->digest,
                                                             slo::ParentPast(*relative)})
                         .first->second;
    parent.relative = relative;
    return &parent;
  };

  families_.clear();
  std::map<slo::BlockageKey, size_t> places;
  for (const slo::ListedHistory& child : listed) {
    const slo::Relative* const relative =
        child.listing->has_parents ? lineage.Find(child.listing->name) : nullptr;
    if (relative == nullptr) continue;
    if (relative->parents.empty()) {
      SetBlocking(child, {});
      continue;
    }
    const auto [place, is_new] =
        places.try_emplace(slo::BlockageKeyOf(*relative), families_.size());
    if (is_new) {
      families_.push_back({.first_child = relative});
      std::ranges::transform(relative->parents, std::back_inserter(families_.back().parents),
                             follow);
    }
    families_[place->second].children.push_back(child);
  }
}

void ParentWatcher::Invalidate() {
  for (auto& [name, parent] : parents_) {
    parent.stale = true;
    parent.due = kAtOnce;
  }
}

WallTime ParentWatcher::Advance(const slo::DerivationBasis& basis) {
  std::vector<Parent*> recent;
  WallTime from = basis.now;
  for (auto& [name, parent] : parents_) {
    parent.moved = parent.blocks_anew = false;
    if (parent.due > basis.now) continue;
    if (parent.stale && IsWithinReach(*parent.relative, basis.source)) {
      parent.stale = false;
      Update({&parent}, slo::kAllTime.from, basis);
    } else {
      recent.push_back(&parent);
      from = std::min(from,
                      std::max(parent.past.known_until(), basis.now - slo::Blocking::kLongestWait));
    }
  }
  if (!recent.empty()) Update(recent, from - kParentOverlap, basis);

  for (Family& family : families_) Tell(family);
  WallTime due = slo::kAllTime.to;
  for (const auto& [name, parent] : parents_) due = std::min(due, parent.due);
  return due;
}

void ParentWatcher::Update(const std::vector<Parent*>& parents, WallTime from,
                           const slo::DerivationBasis& basis) {
  std::vector<const slo::Relative*> relatives;
  std::ranges::transform(parents, std::back_inserter(relatives), &Parent::relative);
  slo::Deriver deriver(basis, {from, slo::kAllTime.to});
  const bool read = ReadOrLog(deriver, relatives);
  const slo::Track unread = {.out_of_reach = true};
  for (Parent* parent : parents) {
    const slo::Track& track = read ? deriver.TrackOf(*parent->relative) : unread;
    const WallTime known_before = parent->past.known_until();
    // What is out of reach says nothing of the past that was read before.
    const WallTime renewed = track.out_of_reach ? std::max(from, known_before) : from;
    parent->stale |= track.out_of_reach || (from != slo::kAllTime.from && known_before < from);
    parent->blocks_anew = parent->past.Update(track, renewed, basis.now);
    parent->moved = parent->past.known_until() != known_before;
    parent->due =
        read ? LookAgainAt(parent->past.known_until(), parent->relative->rules.interval, basis.now)
             : basis.now + kPauseAfterReadError;
  }
}

void ParentWatcher::Tell(Family& family) {
  const bool anew = !family.blockage || std::ranges::any_of(family.parents, &Parent::blocks_anew);
  if (!anew && std::ranges::none_of(family.parents, &Parent::moved)) return;
  std::vector<const slo::ParentPast*> pasts;
  pasts.reserve(family.parents.size());
  for (const Parent* parent : family.parents) pasts.push_back(&parent->past);
  if (anew) family.blockage = slo::BlockageOf(*family.first_child, pasts);
  const slo::Blocking blocking = {family.blockage, slo::DecidedUntil(pasts)};
  for (const slo::ListedHistory& child : family.children) SetBlocking(child, blocking);
}

}  // namespace sloprobe::monitor
