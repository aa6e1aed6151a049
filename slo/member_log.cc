#include "slo/member_log.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace sloprobe::slo {

void MemberLog::Extend(MemberLog later) {
  for (Member& member : later.members) {
    const auto known = std::ranges::lower_bound(members, member.name, {}, &Member::name);
    if (known == members.end() || known->name != member.name) {
      members.insert(known, std::move(member));
      continue;
    }
    known->state = member.state;
    for (const TimeRange& range : member.failed) {
      if (!known->failed.empty() && known->failed.back().to == range.from) {
        known->failed.back().to = range.to;
      } else {
        known->failed.push_back(range);
      }
    }
  }
}

std::vector<std::string> MemberLog::FailedIn(TimeRange range) const {
  std::vector<std::string> names;
  for (const Member& member : members) {
    if (!Overlapping(member.failed, range).empty()) names.push_back(member.name);
  }
  return names;
}

std::vector<MemberCost> MemberLog::Costs(const LedgerView& composite, TimeRange range) const {
  struct Edge {
    int newly_failing = 0;
    double share_before = 0;  // What a member would have spent that had failed all the time.
  };
  std::map<WallTime, Edge> edges;
  for (const Member& member : members) {
    for (const TimeRange& failure : Overlapping(member.failed, range)) {
      ++edges[failure.from].newly_failing;
      --edges[failure.to].newly_failing;
    }
  }
  int failing = 0;
  double share = 0;
  WallTime since;
  for (auto& [time, edge] : edges) {
    if (failing > 0)
      share +=
          static_cast<double>(composite.Weigh(range.Within({since, time})).bad.count()) / failing;
    edge.share_before = share;
    failing += edge.newly_failing;
    since = time;
  }

  std::vector<MemberCost> costs;
  for (const Member& member : members) {
    MemberCost cost = {member.name, member.state};
    double spent = 0;
    for (const TimeRange& failure : Overlapping(member.failed, range)) {
      cost.bad += failure.Within(range).length();
      spent += edges[failure.to].share_before - edges[failure.from].share_before;
    }
    cost.spent_seconds = std::round(spent) / 1000;
    if (member.state != MemberState::kGone || cost.bad > Millis(0))
      costs.push_back(std::move(cost));
  }
  std::ranges::sort(costs, {}, [](const MemberCost& cost) {
    return std::tuple(-cost.spent_seconds, -cost.bad, std::string_view(cost.name));
  });
  return costs;
}

std::string FailedMembersText(const std::vector<std::string>& names) {
  constexpr size_t kMostNamed = 5;
  if (names.size() < 2) return names.empty() ? "" : names.front() + " failed";
  const std::span named = std::span(names).first(std::min(names.size() - 1, kMostNamed));
  const size_t rest = names.size() - named.size();
  return fmt::format("{} and {} failed", fmt::join(named, ", "),
                     rest == 1 ? names.back() : fmt::format("{} more", rest));
}

}  // namespace sloprobe::slo
