#include "slo/replicas/vote.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::slo {
namespace {

struct Votes {
  int good = 0;
  int bad = 0;
};

// A stretch in which no store changes its word.
struct Moment {
  std::vector<const VerdictRun*> runs;
  Votes all;
  Votes first_hand;
};

// A stretch of the result, and the run whose verdict and grid it takes.
struct Piece {
  TimeRange range;
  const VerdictRun* run = nullptr;
};

bool SameVerdict(const VerdictRun& a, const VerdictRun& b) {
  return a.good == b.good && a.idle == b.idle;
}

std::vector<WallTime> EdgesOf(std::span<const Ballot> ballots) {
  std::vector<WallTime> edges;
  for (const Ballot& ballot : ballots) {
    for (const VerdictRun& run : ballot.runs) edges.insert(edges.end(), {run.start, run.end()});
    for (const TimeRange& range : ballot.copied) edges.insert(edges.end(), {range.from, range.to});
  }
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

Moment MomentAt(std::span<const Ballot> ballots, WallTime time) {
  Moment moment;
  for (const Ballot& ballot : ballots) {
    const auto run = std::ranges::upper_bound(ballot.runs, time, {}, &VerdictRun::end);
    if (run == ballot.runs.end() || run->start > time) continue;
    moment.runs.push_back(&*run);
    if (run->idle) continue;
    int Votes::* const side = run->good ? &Votes::good : &Votes::bad;
    ++(moment.all.*side);
    if (Overlapping(ballot.copied, Instant(time)).empty()) ++(moment.first_hand.*side);
  }
  return moment;
}

bool IsBad(const Moment& moment, Quorum quorum) {
  if (quorum == Quorum::kAny) return moment.all.bad > 0;
  if (quorum == Quorum::kAll) return moment.all.good == 0;
  const auto& [good, bad] = moment.first_hand;
  return good + bad > 0 ? bad > good : moment.all.bad > moment.all.good;
}

// One that has the verdict which wins. Ties go by what the runs are, not by whose.
const VerdictRun* WinningRun(const Moment& moment, Quorum quorum) {
  const bool bad = IsBad(moment, quorum);
  return std::ranges::min(moment.runs, {}, [bad](const VerdictRun* run) {
    return std::tuple(run->idle, run->good == bad, run->interval, run->start, run->count);
  });
}

// Lengthens or shortens the last verdict of `runs`.
void EndLastVerdictAt(WallTime time, std::vector<VerdictRun>& runs) {
  VerdictRun last = runs.back();
  if (last.end() == time) return;
  if (--runs.back().count == 0) runs.pop_back();
  runs.push_back({last.last(), time - last.last(), 1, last.good, last.idle});
}

// The rest of a verdict that began before the piece joins the one before if it can, so that stores
// on different grids make no more failures than each saw.
void AddPiece(const Piece& piece, std::vector<VerdictRun>& runs) {
  const auto& [range, source] = piece;
  const VerdictRun stamped = source->Within(range);
  const WallTime first_stamp = stamped.count > 0 ? stamped.start : range.to;
  if (first_stamp > range.from) {
    if (!runs.empty() && runs.back().end() == range.from && SameVerdict(runs.back(), *source)) {
      EndLastVerdictAt(first_stamp, runs);
    } else {
      runs.push_back({range.from, first_stamp - range.from, 1, source->good, source->idle});
    }
  }
  if (stamped.count == 0) return;
  runs.push_back(stamped);
  EndLastVerdictAt(range.to, runs);
}

}  // namespace

absl::StatusOr<Quorum> ParseQuorum(std::string_view text) {
  const auto* found = std::ranges::find(kQuorumNames, text);
  if (found != kQuorumNames.end()) return static_cast<Quorum>(found - kQuorumNames.begin());
  return AboutField("quorum", Invalid("quorum must be any, majority or all, not {}", Quote(text)));
}

VoteResult Vote(std::span<const Ballot> ballots, Quorum quorum) {
  VoteResult result;
  std::vector<Piece> pieces;
  const std::vector<WallTime> edges = EdgesOf(ballots);
  for (size_t i = 1; i < edges.size(); ++i) {
    const TimeRange range = {edges[i - 1], edges[i]};
    const Moment moment = MomentAt(ballots, range.from);
    if (moment.runs.empty()) continue;
    if (moment.all.good > 0 && moment.all.bad > 0) result.disputed.push_back(range);
    const VerdictRun* winner = WinningRun(moment, quorum);
    if (!pieces.empty() && pieces.back().range.to == range.from &&
        pieces.back().run->end() >= range.to && SameVerdict(*pieces.back().run, *winner)) {
      pieces.back().range.to = range.to;
    } else {
      pieces.push_back({range, winner});
    }
  }
  std::vector<VerdictRun> runs;
  for (const Piece& piece : pieces) AddPiece(piece, runs);
  result.ledger.Overwrite(runs);
  result.disputed = Unite(std::move(result.disputed));
  return result;
}

}  // namespace sloprobe::slo
