#include "slo/derived/compose.h"

#include <algorithm>
#include <utility>

namespace sloprobe::slo {
namespace {

size_t& CountOf(MemberState state, MemberVotes& votes) { return votes[static_cast<size_t>(state)]; }

// From `time` on, one member is `to` where it was `from`.
struct VoteChange {
  WallTime time;
  MemberState from;
  MemberState to;
};

// Notes each change of one member, which begins and ends unknown, and gives its part of the log.
MemberLog::Member Poll(const Relative& composite, const Relative& member, const Track& track,
                       TimeRange stamps, std::vector<VoteChange>& changes) {
  const Millis interval = composite.rules.interval;
  MemberLog::Member log = {member.name};
  const size_t of_others = changes.size();
  for (const auto& [range, state] : track.stretches) {
    const TimeRange covered =
        stamps.Within({NextStamp(range.from, interval), NextStamp(range.to, interval)});
    // A member that is listed by name stays unknown while it is gone.
    if (covered.empty() || (state == MemberState::kGone && !composite.chooses_by_labels()))
      continue;
    if (changes.size() > of_others && changes.back().time == covered.from) {
      changes.back().to = state;
    } else {
      changes.push_back({covered.from, MemberState::kUnknown, state});
    }
    changes.push_back({covered.to, state, MemberState::kUnknown});
    if (state == MemberState::kDown) log.failed.push_back(covered);
    if (covered.to == stamps.to) log.state = state;
  }
  log.failed = Unite(std::move(log.failed));
  if (member.in_use && log.state == MemberState::kGone) log.state = MemberState::kUnknown;
  if (!member.in_use && composite.chooses_by_labels() && log.state == MemberState::kUnknown)
    log.state = MemberState::kGone;
  return log;
}

void AddVerdicts(MemberState state, TimeRange stamps, Millis interval,
                 std::vector<VerdictRun>& runs) {
  if (state == MemberState::kUnknown || stamps.empty()) return;
  VerdictRun run = {stamps.from, interval, stamps.length() / interval, state == MemberState::kUp};
  if (state == MemberState::kExcluded) run.idle = IdleCause::kMembersExcluded;
  if (!runs.empty() && runs.back().end() == run.start && runs.back().good == run.good &&
      runs.back().idle == run.idle) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
}

}  // namespace

MemberState Decide(const Relative& composite, MemberVotes votes) {
  const Composition& composition = *composite.rules.composition;
  const size_t up = CountOf(MemberState::kUp, votes);
  const size_t down = CountOf(MemberState::kDown, votes);
  size_t& unknown = CountOf(MemberState::kUnknown, votes);
  if (composite.may_have_more_members) unknown += composition.at_least;
  // Where labels choose too few, the rest may only be late in coming.
  const size_t present = up + down + unknown + CountOf(MemberState::kExcluded, votes);
  if (present < composition.at_least) unknown += composition.at_least - present;

  const size_t voters = up + down + unknown;
  if (voters == 0) return MemberState::kExcluded;
  const size_t needed = composition.rule == Composition::Rule::kAllOf
                            ? voters
                            : std::min(composition.at_least, voters);
  if (up >= needed) return MemberState::kUp;
  return up + unknown < needed ? MemberState::kDown : MemberState::kUnknown;
}

Composed Compose(const Relative& composite, std::span<const Track* const> tracks,
                 TimeRange stamps) {
  const Millis interval = composite.rules.interval;
  Composed composed;
  size_t stretches = 0;
  for (const Track* track : tracks) {
    stretches += track->stretches.size();
    stamps.to = std::min(stamps.to, track->known_until);
    composed.extent = composed.extent.Joined(track->extent);
    composed.out_of_reach |= track->out_of_reach;
  }
  stamps = {NextStamp(stamps.from, interval), NextStamp(stamps.to, interval)};
  composed.extent = {NextStamp(composed.extent.from, interval),
                     NextStamp(composed.extent.to, interval)};
  composed.next = stamps.to;

  std::vector<VoteChange> changes;
  changes.reserve(stretches + tracks.size());
  for (size_t i = 0; i < tracks.size(); ++i) {
    MemberLog::Member log = Poll(composite, *composite.members[i], *tracks[i], stamps, changes);
    if (composite.members[i]->in_use || log.state != MemberState::kGone || !log.failed.empty() ||
        tracks[i]->extent.to > stamps.from - interval) {
      composed.members.members.push_back(std::move(log));
    }
  }
  std::ranges::sort(changes, {}, &VoteChange::time);

  MemberVotes votes{};
  CountOf(MemberState::kUnknown, votes) = tracks.size();
  WallTime since = stamps.from;
  for (const auto& [time, from, to] : changes) {
    if (time > since) AddVerdicts(Decide(composite, votes), {since, time}, interval, composed.runs);
    since = time;
    --CountOf(from, votes);
    ++CountOf(to, votes);
  }
  return composed;
}

}  // namespace sloprobe::slo
