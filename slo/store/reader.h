#ifndef SLOPROBE_SLO_STORE_READER_H_
#define SLOPROBE_SLO_STORE_READER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slo/history.h"
#include "slo/maintenance_window.h"
#include "slo/store/packed_history.h"

namespace sloprobe::slo {

// One row of `histories`, with the journal applied.
struct StoredHistory {
  struct Parts {
    Rules rules;
    Past past;
  };

  // Both unpack it if need be.
  Parts& Open();
  History Take();

  std::string name;
  // It has one of these two.
  std::unique_ptr<Parts> parts;
  std::optional<PackedHistory> packed;
  int64_t batch = 0;  // The row holds the changes up to this batch of the journal.
  size_t row_bytes = 0;
  bool journaled = false;  // Whether later ones changed it.
};

struct StoreContents {
  bool exists = false;
  // If this is not OK, the rest is what could be read all the same.
  absl::Status damage;
  std::map<int64_t, StoredHistory> histories;  // By id.
  std::vector<MaintenanceWindow> maintenance;
  int64_t last_batch = 0;
  size_t journal_bytes = 0;
};

// Reads the store in `folder` as of one moment, changing nothing, also while another process writes
// it. FailedPrecondition if its format is newer, and Unavailable if the system refuses. A history
// comes packed if its last probe is before `pack_before` and the journal has nothing for it.
absl::StatusOr<StoreContents> ReadStore(const std::string& folder,
                                        WallTime pack_before = kAllTime.from);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_READER_H_
