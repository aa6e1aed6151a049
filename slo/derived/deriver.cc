#include "slo/derived/deriver.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/batches.h"
#include "slo/replicas/merge.h"

namespace sloprobe::slo {
namespace {

// An old verdict may be as long as any interval can be. A recent one is cut short by the next.
constexpr Millis kLongestVerdict = std::chrono::days(1);
constexpr Millis kRecentPast = std::chrono::hours(1);

// A probe may take its whole interval. One that is later than this is not coming.
Millis PatienceWith(Millis interval) {
  return std::min<Millis>(2 * interval + std::chrono::seconds(3), std::chrono::minutes(5));
}

// So that a member which has fallen silent does not keep a composite's verdicts stale.
constexpr Millis kPatienceWithTheSilent = std::chrono::seconds(30);

WallTime KnownUntil(const Relative& target, const History& history, WallTime now) {
  const Extent& extent = history.extent(Indicator::kAvailability);
  const Millis patience = PatienceWith(target.rules.interval);
  if (!extent.empty() && extent.last.to >= now - patience) return extent.last.to;
  return now - std::min(patience, kPatienceWithTheSilent);
}

}  // namespace

std::vector<const Relative*> SourcesOf(std::span<const Relative* const> roots) {
  std::vector<const Relative*> all;
  std::unordered_set<const Relative*> seen;
  const auto add = [&](std::span<const Relative* const> more) {
    for (const Relative* relative : more) {
      if (seen.insert(relative).second) all.push_back(relative);
    }
  };
  add(roots);
  for (size_t done = 0; done < all.size();) {
    const Relative& next = *all[done++];
    add(next.members);
    if (next.excuses()) add(next.parents);
  }
  return all;
}

absl::Status Deriver::Read(std::span<const Relative* const> roots) {
  Millis margin{};
  for (const Relative* root : roots) margin = std::max(margin, root->margin);
  const Millis before = range_.from < basis_.now - kRecentPast ? kLongestVerdict : Millis(0);
  read_range_ = kAllTime.Within({range_.from - margin - before, range_.to + margin});

  // The shallowest first, so that each finds the tracks of its parents.
  std::map<size_t, std::vector<const Relative*>> targets_by_depth;
  for (const Relative* relative : SourcesOf(roots)) {
    if (relative->is_composite()) continue;
    if (relative->exists && (relative->in_use || relative->extent.to > read_range_.from)) {
      targets_by_depth[relative->excuses() ? relative->depth : 0].push_back(relative);
    } else {
      tracks_[relative] = {.stretches = {{read_range_, MemberState::kGone}},
                           .extent = relative->extent,
                           .out_of_reach = !basis_.source.Reaches(relative->name)};
    }
  }
  for (const auto& [depth, targets] : targets_by_depth) {
    if (absl::Status status = ReadTargets(targets); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status Deriver::ReadTargets(const std::vector<const Relative*>& targets) {
  for (const std::span<const Relative* const> batch :
       InBatches(targets, basis_.source.batch_size())) {
    std::vector<CopyRequest> requests;
    requests.reserve(batch.size());
    for (const Relative* target : batch)
      requests.push_back({target->name, {.verdicts = read_range_}});
    absl::StatusOr<std::vector<HistoryCopy>> read = basis_.source.ReadCopies(requests);
    if (!read.ok()) return read.status();
    CopiesByName copies = SortCopies(*std::move(read));
    auto request = requests.begin();
    for (const Relative* target : batch) {
      std::vector<HistoryCopy>& own = copies[target->name];
      const bool reached = basis_.source.Reaches(target->name);
      if (own.empty() && !reached) {
        tracks_[target] = {.out_of_reach = true};
        ++request;
        continue;
      }
      History history =
          MergeCopies(*request++, std::move(own), target->rules, basis_.quorum).history;
      Track known = {.extent = history.extent(Indicator::kAvailability).range(),
                     .out_of_reach = !reached};
      if (target->in_use) known.known_until = KnownUntil(*target, history, basis_.now);
      AddTrack(*target, std::move(history), known);
    }
  }
  return absl::OkStatus();
}

void Deriver::AddTrack(const Relative& relative, History history, const Track& known) {
  std::vector<Blockage::Cause> causes;
  WallTime decided_until = kAllTime.to;
  bool out_of_reach = known.out_of_reach;
  for (const Relative* parent :
       relative.excuses() ? relative.parents : std::vector<const Relative*>()) {
    const Track& track = TrackOf(*parent);
    causes.push_back({parent->name, BlockedBy(track.bad, parent->slowest, relative.afterglow())});
    decided_until = std::min(decided_until, track.known_until - parent->slowest);
    out_of_reach |= track.out_of_reach;
  }
  history.SetDeclarations(basis_.declarations);
  history.SetBlocking({causes.empty() ? nullptr : Blockage::Of(std::move(causes), true)});
  Track& track = tracks_[&relative] =
      Track::Of(history, read_range_, known.extent, relative.in_use);
  track.known_until = known.known_until;
  track.out_of_reach = out_of_reach;

  // A failure that may yet be excused has to wait.
  const WallTime undecided = std::max(decided_until, basis_.now - Blocking::kLongestWait);
  for (const auto& [range, state] : track.stretches) {
    if (state == MemberState::kDown && range.to > undecided)
      track.known_until = std::min(track.known_until, std::max(range.from, undecided));
  }
}

const Track& Deriver::TrackOf(const Relative& relative) {
  if (!tracks_.contains(&relative)) {
    Composed composed =
        ComposeWithin(relative, read_range_.Within({kAllTime.from, basis_.now + Millis(1)}));
    const Track known = {.extent = composed.extent,
                         .known_until = composed.next,
                         .out_of_reach = composed.out_of_reach};
    AddTrack(relative, HistoryOf(relative, std::move(composed), read_range_), known);
  }
  return tracks_.at(&relative);
}

Composed Deriver::ComposeWithin(const Relative& composite, TimeRange stamps) {
  std::vector<const Track*> tracks;
  tracks.reserve(composite.members.size());
  for (const Relative* member : composite.members) tracks.push_back(&TrackOf(*member));
  return Compose(composite, tracks, stamps);
}

History HistoryOf(const Relative& composite, Composed composed, TimeRange held) {
  const Millis interval = composite.rules.interval;
  HistoryRecord record = {.rules = composite.rules};
  TimeLedger& ledger = record.ledgers[Indicator::kAvailability];
  ledger.Overwrite(composed.runs);
  record.MeasureExtents();
  // What lies outside `held` was not worked out, so the members' verdicts stand in for it.
  Extent& extent = record.extents[Indicator::kAvailability];
  const auto include = [&](WallTime stamp) { extent.Include({stamp, {stamp, stamp + interval}}); };
  if (!composed.extent.empty() && composed.extent.from < held.from) include(composed.extent.from);
  if (!composed.extent.empty() && composed.extent.to - interval >= held.to)
    include(composed.extent.to - interval);

  RecountedOutages found = RecountOutages(ledger, *composite.rules.policy);
  record.outages = std::move(found.ended);
  record.state.up = std::move(found.state);
  record.state.idle = extent.ends_idle && extent.last.to == composed.next;
  History history(composite.name, std::move(record), held);
  history.ExtendMembers(std::move(composed.members));
  return history;
}

}  // namespace sloprobe::slo
