#include "exporter/fleet/roll.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace sloprobe::exporter {
namespace {

constexpr size_t kMostNamedInNotice = 8;

std::string_view ConsequenceFor(const std::vector<SharedMember>& members, bool complete) {
  if (complete) return "Every shard has a process that answers.";
  const auto count_of = [](const SharedMember& member) { return member->shard.count; };
  if (std::ranges::adjacent_find(members, std::not_equal_to(), count_of) == members.end())
    return "Targets and counts are incomplete.";
  return "Targets and counts are incomplete. The processes differ in --shard.count, as while a "
         "change rolls out.";
}

}  // namespace

void Roll::Add(Member member) {
  const auto rank = [](const SharedMember& each) {
    return std::tuple(!each->handover.caught_up, each->started, std::string_view(each->run));
  };
  if (std::ranges::count(members_, member.run, &Member::run) > 0) return;
  members_.push_back(std::make_shared<const Member>(std::move(member)));
  std::ranges::sort(members_, {}, rank);
}

void Roll::NoteFailure(const std::string& address, std::string_view why) {
  failures_.try_emplace(address, why);
}

void Roll::Drop(const SharedMember& member, std::string_view why) {
  NoteFailure(member->is_self() ? member->host : member->address, why);
  std::erase(members_, member);
}

// While a change of the count rolls out, members differ in it. A shard of a smaller count has all
// the names of the same shard of a larger one, so the fleet is whole if it is so by any count.
std::vector<std::string> Roll::MissingShards() const {
  std::set<size_t> counts;
  for (const SharedMember& member : members_) counts.insert(member->shard.count);
  std::vector<std::string> missing = {"every shard"};
  for (const size_t count : counts) {
    std::vector<bool> answered(count);
    for (const SharedMember& member : members_) {
      if (!member->shard.retiring() && member->shard.count <= count)
        answered[member->shard.index] = true;
    }
    missing.clear();
    for (size_t index = 0; index < count; ++index) {
      if (!answered[index]) missing.push_back(fmt::format("shard {} of {}", index, count));
    }
    if (missing.empty()) break;
  }
  for (const size_t index : AwaitedInVain())
    missing.push_back(fmt::format("shard {} (to retire)", index));
  return missing;
}

std::set<size_t> Roll::AwaitedInVain() const {
  std::set<size_t> awaited;
  for (const SharedMember& member : members_)
    awaited.insert(member->handover.awaited.begin(), member->handover.awaited.end());
  for (const SharedMember& member : members_) awaited.erase(member->shard.index);
  return awaited;
}

slo::Absences Roll::absences() const {
  const std::vector<std::string> shards = MissingShards();
  slo::Absences absences = {{shards.begin(), shards.end()}, shards.empty()};
  for (const auto& [address, why] : failures_) absences.missing.insert(address);
  return absences;
}

std::vector<Notice> Roll::Notices() const {
  std::vector<std::string> named = MissingShards();
  const bool complete = named.empty();
  for (const auto& [address, why] : failures_)
    named.push_back(fmt::format("{} ({})", address, why));
  if (const size_t count = named.size(); count > kMostNamedInNotice) {
    named.resize(kMostNamedInNotice);
    named.back() = fmt::format("and {} more", count - kMostNamedInNotice + 1);
  }
  std::vector<Notice> notices;
  if (!named.empty()) {
    notices.push_back({"peers", fmt::format("No answer from {}. {}", fmt::join(named, "; "),
                                            ConsequenceFor(members_, complete))});
  }
  for (const SharedMember& member : members_) {
    for (Notice notice : member->notices) {
      if (members_.size() > 1) {
        notice.message =
            fmt::format("{}, shard {}: {}", member->host, member->shard.index, notice.message);
      }
      notices.push_back(std::move(notice));
    }
  }
  return notices;
}

bool Roll::Reaches(std::string_view name) const {
  return std::ranges::any_of(members_,
                             [&](const SharedMember& member) { return member->shard.Owns(name); });
}

bool Roll::LacksTargets() const {
  Roll knowing;
  std::ranges::remove_copy_if(members_, std::back_inserter(knowing.members_),
                              &Member::lacks_targets);
  return MissingShards().empty() && !knowing.MissingShards().empty();
}

bool Roll::HasFinishedHandover(const Member& member) const {
  return member.handover.awaited.empty() &&
         std::ranges::all_of(members_, [&](const SharedMember& other) {
           return other->run == member.run ||
                  member.handover.finished_with.contains(other->holding());
         });
}

bool Roll::HasTakenOverFrom(const Member& retiring) const {
  std::set<size_t> finished;
  for (const SharedMember& member : members_) {
    // One with the old count has yet to restart, and then takes what it lacks from its replica.
    if (member->shard.retiring() || member->shard.count != retiring.shard.count) continue;
    if (!member->handover.finished_with.contains(retiring.holding())) return false;
    if (member->has_disk || !retiring.has_disk) finished.insert(member->shard.index);
  }
  return finished.size() == retiring.shard.count;
}

}  // namespace sloprobe::exporter
