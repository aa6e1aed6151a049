#ifndef SLOPROBE_SLO_REPLICAS_VOTE_H_
#define SLOPROBE_SLO_REPLICAS_VOTE_H_

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "slo/time_ledger.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// How many of the stores that have a verdict for a moment must have seen it bad.
enum class Quorum { kAny, kMajority, kAll };

inline constexpr std::array<std::string_view, 3> kQuorumNames = {"any", "majority", "all"};

constexpr std::string_view Name(Quorum quorum) { return kQuorumNames[static_cast<size_t>(quorum)]; }

absl::StatusOr<Quorum> ParseQuorum(std::string_view text);

// What one store saw of one SLO.
struct Ballot {
  std::vector<VerdictRun> runs;
  std::span<const TimeRange> copied;  // As in StoredState.
};

struct VoteResult {
  TimeLedger ledger;
  std::vector<TimeRange> disputed;  // Where one saw good and another bad, as Unite gives it.
};

// Decides each moment by itself, so the stores need not share a grid, and their order never
// matters. A moment is idle only if no store judged it. A copied verdict counts towards a majority
// only where no store has one of its own.
VoteResult Vote(std::span<const Ballot> ballots, Quorum quorum);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_VOTE_H_
