#ifndef SLOPROBE_SLO_STORE_FORMAT1_CODEC_H_
#define SLOPROBE_SLO_STORE_FORMAT1_CODEC_H_

#include <string_view>
#include <vector>

#include "slo/maintenance_window.h"
#include "slo/record.h"
#include "slo/store/bytes.h"

namespace sloprobe::slo::format1 {

// The values of format 1, whose fields are known by their position. They are only ever read. A
// reader that meets bad bytes fails `in`.

// A history as format 1 knew it. The last outage may lack an end.
struct OldHistory {
  Rules rules;
  StoredState state;
  ByTimedIndicator<TimeLedger> ledgers;
  std::vector<Outage> outages;
};

// A row of `histories` is rules, and then a change as a text.
Rules ReadRules(ByteReader& in);
// Verdicts are appended, the state is replaced, and an outage replaces any that start no earlier.
// False if the bytes are bad, in which case `history` is valid but may have a part of the change.
bool ApplyChange(std::string_view change, OldHistory& history);

std::vector<MaintenanceWindow> ReadWindows(ByteReader& in);

}  // namespace sloprobe::slo::format1

#endif  // SLOPROBE_SLO_STORE_FORMAT1_CODEC_H_
