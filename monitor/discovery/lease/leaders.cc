#include "monitor/discovery/lease/leaders.h"

#include <algorithm>
#include <set>

namespace sloprobe::monitor {
namespace {

// How long the answer to a check speaks for the API.
constexpr Duration kAnswerLife = std::chrono::seconds(10);

}  // namespace

Leaders::Leaders(const Clock& clock)
    : clock_(clock),
      table_(kLeases,
             {.read = [&clock](JsonView object,
                               const Lease* before) { return Lease::Read(object, before, clock); },
              .group = &Lease::pod}) {}

void Leaders::Followed::CatchUp(const Lease* lease) {
  if (lease == nullptr) return;
  patience = lease->patience;
  if (lease->heard <= heard) return;
  heard = lease->heard;
  lost = in_doubt = false;
}

Leadership Leaders::FindLeader(const ObjectKey& key, Duration interval) const {
  using State = Leadership::State;
  const SteadyTime now = clock_.Steady();
  const auto lease = table_.Find(key);
  const Knowledge knowledge = table_.KnowledgeOf(key.ns);
  const auto all = followed_.Lock();
  Followed& followed = all->try_emplace(key, Followed{.watched_since = now}).first->second;
  followed.wanted_until = std::max(followed.wanted_until, now + 2 * interval + kAnswerLife);
  followed.CatchUp(lease.get());

  Leadership leader = {.lease = key, .patience = followed.patience};
  if (lease) {
    leader.holder = lease->holder;
    leader.pod = lease->pod;
    leader.since = lease->since;
  }
  const bool answered =
      followed.checked && !followed.in_doubt && now - *followed.checked < kAnswerLife;
  leader.silence = now - (followed.deadline() - followed.patience);
  leader.missing = !lease && (answered || knowledge == Knowledge::kCurrent);
  if (lease && lease->renewal_seen && now - lease->heard < lease->patience) {
    leader.state = State::kLeading;
  } else if (answered) {
    leader.state = followed.lost ? State::kLost : State::kAwaited;
  } else if (knowledge != Knowledge::kStale && !followed.in_doubt && now < followed.deadline()) {
    leader.state = State::kAwaited;
  }
  return leader;
}

// Only a cluster's own controllers can write in kube-system, where many keep their Leases. A tenant
// must not be able to give the pods of another a Lease that nobody renews.
std::vector<ObjectKey> Leaders::FindLeasesHeldBy(const std::string& ns,
                                                 std::span<const std::string> pods) const {
  std::set<ObjectKey> keys;
  for (const std::string& place : Namespaces{ns, "kube-system"}) {
    for (const std::string& pod : pods) {
      for (const auto& lease : table_.Group({place, HostNameOfPod(pod)})) {
        keys.insert({place, lease->name});
      }
    }
  }
  return {keys.begin(), keys.end()};
}

Leaders::DueChecks Leaders::FindDueChecks() {
  const SteadyTime now = clock_.Steady();
  DueChecks due;
  const auto all = followed_.Lock();
  std::erase_if(*all, [now](const auto& entry) { return entry.second.wanted_until < now; });
  for (auto& [key, followed] : *all) {
    followed.CatchUp(table_.Find(key).get());
    const SteadyTime deadline = followed.deadline();
    SteadyTime time = followed.lost ? SteadyTime::min() : deadline - followed.patience / 2;
    if (followed.checked) {
      time = std::max(time, *followed.checked + kCheckInterval);
      if (*followed.checked < deadline) time = std::min(time, deadline);
    }
    if (time <= now) due.keys.push_back(key);
    if (time > now) due.next = std::min(due.next, time);
  }
  return due;
}

void Leaders::NoteAnswer(const ObjectKey& key, SteadyTime asked) {
  const auto all = followed_.Lock();
  const auto found = all->find(key);
  if (found == all->end()) return;
  Followed& followed = found->second;
  if (std::exchange(followed.in_doubt, false)) followed.watched_since = clock_.Steady();
  followed.CatchUp(table_.Find(key).get());
  followed.checked = asked;
  followed.lost |= asked >= followed.deadline();
}

void Leaders::NoteSilence(const std::optional<ObjectKey>& key) {
  const auto all = followed_.Lock();
  const auto [first, last] = key ? all->equal_range(*key) : std::pair(all->begin(), all->end());
  for (auto entry = first; entry != last; ++entry) {
    entry->second.in_doubt = true;
    entry->second.checked = clock_.Steady();
  }
}

}  // namespace sloprobe::monitor
