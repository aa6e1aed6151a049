#ifndef SLOPROBE_SLO_DERIVED_DERIVER_H_
#define SLOPROBE_SLO_DERIVED_DERIVER_H_

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "slo/derived/compose.h"
#include "slo/derived/lineage.h"
#include "slo/derived/track.h"
#include "slo/replicas/copies.h"
#include "slo/replicas/vote.h"

namespace sloprobe::slo {

// Where the pasts of members and parents come from.
struct DerivationBasis {
  CopySource& source;
  SharedDeclarations declarations;
  Quorum quorum = Quorum::kAny;
  WallTime now;
};

// `roots`, and all that their tracks are made from. Parents are among those only where they excuse.
std::vector<const Relative*> SourcesOf(std::span<const Relative* const> roots);

// Works out composites and blocked time for one range, from the histories that they rest on. No
// composite is stored: the live figures and every report come from here, and so agree.
class Deriver {
 public:
  Deriver(DerivationBasis basis, TimeRange range)
      : basis_(std::move(basis)), range_(range.Within({kAllTime.from, basis_.now + Millis(1)})) {}

  // Reads all that `roots` rest on. Call it once, and ask only about those afterwards.
  absl::Status Read(std::span<const Relative* const> roots);

  Composed ComposeRange(const Relative& composite) { return ComposeWithin(composite, range_); }
  Composed ComposeFrom(const Relative& composite, WallTime from) {
    return ComposeWithin(composite, {from, range_.to});
  }
  const Track& TrackOf(const Relative& relative);

 private:
  Composed ComposeWithin(const Relative& composite, TimeRange stamps);
  absl::Status ReadTargets(const std::vector<const Relative*>& targets);
  // `known` has all of the track but its stretches and its bad time.
  void AddTrack(const Relative& relative, History history, const Track& known);

  const DerivationBasis basis_;
  const TimeRange range_;
  TimeRange read_range_;  // With room for the verdicts that reach into it.
  std::unordered_map<const Relative*, Track> tracks_;
};

// The history that holds `composed`, which is of the stamps in `held`. Its alerts are all clear.
History HistoryOf(const Relative& composite, Composed composed, TimeRange held);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DERIVED_DERIVER_H_
