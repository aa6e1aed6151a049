#ifndef SLOPROBE_SLO_DERIVED_COMPOSE_H_
#define SLOPROBE_SLO_DERIVED_COMPOSE_H_

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "slo/derived/lineage.h"
#include "slo/derived/track.h"
#include "slo/member_log.h"
#include "slo/time_ledger.h"

namespace sloprobe::slo {

// How many members are in each MemberState.
using MemberVotes = std::array<size_t, kMemberStateNames.size()>;

// What `composite` is, given its members' votes: never gone.
MemberState Decide(const Relative& composite, MemberVotes votes);

struct Composed {
  std::vector<VerdictRun> runs;
  MemberLog members;
  TimeRange extent;  // Of its members' verdicts, in `stamps` or not.
  WallTime next;     // The first stamp that is left for later.
  bool out_of_reach = false;
};

// The verdicts of a composite that are stamped in `stamps`, as far as its members are known. It has
// one track for each member. Its cost grows with the members' changes, not with the stamps.
Composed Compose(const Relative& composite, std::span<const Track* const> tracks, TimeRange stamps);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DERIVED_COMPOSE_H_
