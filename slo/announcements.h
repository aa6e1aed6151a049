#ifndef SLOPROBE_SLO_ANNOUNCEMENTS_H_
#define SLOPROBE_SLO_ANNOUNCEMENTS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "slo/time_ledger.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// The maintenance that a subject has announced for itself. An announcement gives only an end, and
// is gone once it is withdrawn, so when it was first seen and what it excused are kept here.
struct Announcements {
  static constexpr std::string_view kReason = "sloprobe.io/maintenance-until";

  bool operator==(const Announcements&) const = default;

  // These two say whether they changed anything.
  bool Note(std::optional<WallTime> value, WallTime now);
  bool ForgetBefore(WallTime time);

  // Takes as much of `other` as excuses the verdicts that `added` brings, and none of `own`.
  void Merge(const Announcements& other, const TimeLedger& own, const TimeLedger& added);

  std::optional<WallTime> until;   // The value that was last noted.
  std::vector<TimeRange> excused;  // As Unite gives it.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ANNOUNCEMENTS_H_
