#include "slo/store/offline.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/clock.h"
#include "base/status.h"
#include "slo/store/folder.h"
#include "slo/store/inventory.h"
#include "slo/store/writer.h"

namespace sloprobe::slo {
namespace {

absl::Status ExplainDamage(const absl::Status& status) {
  if (!absl::IsDataLoss(status) || Message(status).starts_with("the store is damaged"))
    return status;
  return absl::DataLossError(fmt::format(
      "the store is damaged: {}; a server started on it sets it aside and keeps what it can read",
      Message(status)));
}

absl::StatusOr<Inventory> TakeSoundInventory(const std::string& folder, StoreUse use) {
  absl::StatusOr<Inventory> inventory = TakeInventory(folder, use);
  if (inventory.ok() && !inventory->damage.ok()) return inventory->damage;
  return inventory;
}

absl::Status ViewOnce(const std::string& folder, const RegistryWork& work) {
  absl::StatusOr<Inventory> inventory = TakeSoundInventory(folder, StoreUse::kVisitor);
  if (!inventory.ok()) return inventory.status();
  if (inventory->version == 0) {
    return absl::NotFoundError(fmt::format("there is no store in {}", folder));
  }
  SeriesRegistry registry;
  registry.Restore(*inventory);
  absl::Status status = work(registry);
  status.Update(registry.shelf().Lock()->damage());
  return status;
}

absl::Status EditLockedStore(const std::string& folder, FolderLock lock, const RegistryWork& work) {
  absl::StatusOr<Inventory> inventory = TakeSoundInventory(folder, StoreUse::kOwner);
  if (!inventory.ok()) return inventory.status();
  SeriesRegistry registry;
  registry.Restore(*inventory);
  StoreWriter writer(registry, {folder, std::move(lock), inventory->version}, *inventory,
                     SystemClock());
  absl::Status status = work(registry);
  status.Update(registry.shelf().Lock()->damage());
  const bool changed = registry.shelf().Lock()->has_unwritten() ||
                       registry.declarations()->digest() != inventory->declarations->digest();
  if (!status.ok() || !changed) return status;
  return writer.Sync();
}

}  // namespace

absl::Status ViewStore(const std::string& folder, const RegistryWork& work) {
  const std::string path = DatabasePath(folder);
  std::error_code error;
  // A store that nobody has open is read without locks, so it must not change meanwhile.
  const bool at_rest = !IdentityOf(path + "-wal");
  const auto written = std::filesystem::last_write_time(path, error);
  const absl::Status status = ViewOnce(folder, work);
  const bool disturbed = at_rest && std::filesystem::last_write_time(path, error) != written;
  return ExplainDamage(disturbed ? ViewOnce(folder, work) : status);
}

absl::Status EditStore(const std::string& folder, const RegistryWork& work) {
  if (absl::Status status = CheckWritable(folder); !status.ok()) return status;
  const bool existed = IdentityOf(folder).has_value();
  absl::StatusOr<FolderLock> lock = FolderLock::Take(folder);
  if (!lock.ok()) return lock.status();
  const absl::Status status = EditLockedStore(folder, *std::move(lock), work);
  // This succeeds only if nothing was written.
  if (!existed) rmdir(folder.c_str());
  return ExplainDamage(status);
}

bool HasHistories(const std::string& folder) {
  const absl::StatusOr<Inventory> inventory = TakeSoundInventory(folder, StoreUse::kVisitor);
  return !inventory.ok() || !inventory->names.empty();
}

}  // namespace sloprobe::slo
