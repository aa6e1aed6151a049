#include "slo/store/inventory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_map>
#include <unordered_set>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text.h"
#include "slo/calendar.h"
#include "slo/store/bytes.h"
#include "slo/store/change_codec.h"
#include "slo/store/declaration_codec.h"
#include "slo/store/folder.h"
#include "slo/store/format1/reader.h"
#include "slo/store/row_scan.h"
#include "slo/store/rules_codec.h"
#include "slo/store/tables.h"

namespace sloprobe::slo {
namespace {

// Up to this size a check of every page costs next to nothing. In a larger store, damage is found
// when its page is read.
constexpr int64_t kVerifiedWhole = int64_t{8} << 20;

using Row = Database::Row;

// Reads the small tables of format 2.
class StockTaker {
 public:
  StockTaker(RowScan& scan, Inventory& inventory) : scan_(scan), inventory_(inventory) {}

  void Run() {
    Database& database = scan_.database();
    if (database.SizeInBytes().value_or(0) <= kVerifiedWhole) {
      scan_.CheckStructure();
      for (const PageTable* table : kPageTables) scan_.Note(table->Verify(database));
    }
    scan_.Select("SELECT id, name, batch, data FROM heads",
                 [this](const Row& row) { ReadHead(row); });
    scan_.Select("SELECT batch, data FROM journal ORDER BY batch",
                 [this](const Row& row) { ReadBatch(row); });
    scan_.Select("SELECT name, data FROM settings", [this](const Row& row) { ReadSetting(row); });
  }

 private:
  void ReadHead(const Row& row) {
    const HistoryId id = row.Integer(0);
    const std::string_view name = row.Bytes(1);
    const BatchNumber batch = row.Integer(2);
    const std::optional<std::string_view> bytes =
        Unseal(HeadSealKey(id, batch, name), row.Bytes(3));
    HistoryRecord head;
    if (!bytes || !DecodeHead(*bytes, head) || id < 1 || id >= PageTable::kLargestId ||
        batch > kHighestSerial || !names_.emplace(name).second) {
      scan_.NoteDamage(fmt::format("the history of {} is unreadable", Quote(name)));
      return;
    }
    inventory_.names.push_back({std::string(name), id, NominalLength(head.rules.policy->window)});
    folded_until_[id] = batch;
    inventory_.last_id = std::max(inventory_.last_id, id);
    inventory_.last_batch = std::max(inventory_.last_batch, batch);
  }

  void ReadBatch(const Row& row) {
    const BatchNumber batch = row.Integer(0);
    const std::optional<std::string_view> bytes = Unseal(JournalSealKey(batch), row.Bytes(1));
    const auto keep = [&](HistoryId id, std::string_view change) {
      // The id of a history that was dropped must not be used again while the journal has it.
      if (id < PageTable::kLargestId) inventory_.last_id = std::max(inventory_.last_id, id);
      const auto head = folded_until_.find(id);
      if (head != folded_until_.end() && head->second < batch) {
        inventory_.backlog.Add(id, batch, change);
      }
    };
    if (!bytes || batch > kHighestSerial || !ReadJournal(*bytes, keep)) {
      scan_.NoteDamage(fmt::format("batch {} of the journal is unreadable", batch));
      return;
    }
    inventory_.last_batch = std::max(inventory_.last_batch, batch);
    inventory_.journal_bytes += bytes->size();
  }

  void ReadSetting(const Row& row) {
    const std::string_view name = row.Bytes(0);
    const std::optional<std::string_view> bytes = Unseal(name, row.Bytes(1));
    bool sound = bytes.has_value();
    if (sound && name == kMaintenanceSetting) {
      inventory_.maintenance = ReadWindows(FieldReader(*bytes, sound));
      if (!sound) inventory_.maintenance.clear();
    } else if (sound && name == kDeclarationsSetting) {
      const std::vector<SharedWindow> windows = ReadDeclarations(FieldReader(*bytes, sound));
      if (sound) inventory_.declarations = Declarations().With(windows);
    } else if (sound && name == kShardCountSetting) {
      const int64_t count = ParseInteger(*bytes).value_or(0);
      sound = count > 0;
      if (sound) inventory_.shard_count = count;
    } else if (sound && name == kClockSetting) {
      inventory_.clock = TrustedClock::Decode(*bytes);
      sound = inventory_.clock.has_value();
    }
    if (!sound) scan_.NoteDamage(fmt::format("the setting {} is unreadable", Quote(name)));
  }

  RowScan& scan_;
  Inventory& inventory_;
  std::unordered_set<std::string> names_;
  std::unordered_map<HistoryId, BatchNumber> folded_until_;
};

// Zero if it has none.
int64_t ReadVersion(RowScan& scan, const std::string& path) {
  int64_t found = 0;
  scan.Select(
      "SELECT * FROM pragma_application_id, pragma_user_version, "
      "(SELECT count(*) FROM sqlite_master)",
      [&](const Row& row) {
        const int64_t application = row.Integer(0);
        const int64_t version = row.Integer(1);
        if (application == 0 && version == 0 && row.Integer(2) == 0) return;
        if (version > kStoreVersion) {
          scan.Note(absl::FailedPreconditionError(fmt::format(
              "{} has format version {}, newer than the {} that this sloprobe knows; run a newer "
              "sloprobe, or give another --storage.path",
              path, version, kStoreVersion)));
        } else if (application != kStoreApplicationId || version < 1) {
          scan.NoteDamage("it is not a store of sloprobe's");
        } else {
          found = version;
        }
      });
  return found;
}

}  // namespace

absl::StatusOr<Inventory> TakeInventory(const std::string& folder, StoreUse use) {
  const std::string path = DatabasePath(folder);
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !error) return Inventory();
  // Without a log nobody has it open. A reader that took locks would make one, which fails on a
  // full or read-only disk and elsewhere leaves it behind.
  const absl::StatusOr<SharedDatabase> shared = OpenShared(
      path, IdentityOf(path + "-wal") ? Database::Access::kRead : Database::Access::kReadFrozen);
  if (!shared.ok()) return shared.status();

  Inventory inventory;
  const auto database = (*shared)->Lock();
  RowScan scan(*database);
  scan.Select("BEGIN", {});
  inventory.version = ReadVersion(scan, path);
  if (inventory.version == 1) inventory.source = format1::TakeStock(scan, *shared, inventory);
  if (inventory.version == kStoreVersion) {
    StockTaker(scan, inventory).Run();
    inventory.source = ReadTablesOf(*shared);
  }
  if (use == StoreUse::kOwner) database->Script("ROLLBACK").IgnoreError();
  if (!scan.failure().ok()) return scan.failure();
  inventory.damage = scan.damage();
  return inventory;
}

}  // namespace sloprobe::slo
