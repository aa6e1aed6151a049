#ifndef SLOPROBE_SLO_STORE_INVENTORY_H_
#define SLOPROBE_SLO_STORE_INVENTORY_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slo/declarations.h"
#include "slo/maintenance_window.h"
#include "slo/store/backlog.h"
#include "slo/store/source.h"
#include "slo/store/trusted_clock.h"

namespace sloprobe::slo {

inline constexpr std::string_view kMaintenanceSetting = "maintenance";
inline constexpr std::string_view kDeclarationsSetting = "declared_maintenance";
inline constexpr std::string_view kShardCountSetting = "shard_count";
inline constexpr std::string_view kClockSetting = "clock";

struct StoredName {
  std::string name;
  HistoryId id = 0;
  Millis window{};  // The nominal length of its SLO window.
};

// What a store holds, and the means to read it.
struct Inventory {
  int64_t version = 0;  // Zero if there is no store, or nothing of it can be read.
  // If this is not OK, the rest is what could be read all the same.
  absl::Status damage;

  std::vector<StoredName> names;
  std::unique_ptr<HistorySource> source;  // Null without a store.
  Backlog backlog;
  std::vector<MaintenanceWindow> maintenance;
  SharedDeclarations declarations = Declarations::None();
  size_t shard_count = 1;
  std::optional<TrustedClock> clock;

  HistoryId last_id = 0;
  BatchNumber last_batch = 0;
  size_t journal_bytes = 0;
};

enum class StoreUse {
  kOwner,    // It holds the folder's lock, and reads what it has itself written since.
  kVisitor,  // It sees the store as of one moment, also while another process writes.
};

// Opens the store in `folder`, of any released format, and changes nothing. It takes time by the
// number of histories, not by their length. FailedPrecondition if the format is newer, and
// Unavailable if the system refuses.
absl::StatusOr<Inventory> TakeInventory(const std::string& folder, StoreUse use);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_INVENTORY_H_
