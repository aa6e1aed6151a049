#include "slo/store/store.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/memory.h"
#include "base/status.h"
#include "slo/store/folder.h"
#include "slo/store/inventory.h"
#include "slo/store/writer.h"

namespace sloprobe::slo {
namespace {

constexpr auto kWritePeriod = std::chrono::seconds(2);
// Beyond this, a crash could lose more than the five seconds that we promise.
constexpr auto kSlowWrite = std::chrono::seconds(3);
constexpr auto kComplaintPeriod = std::chrono::minutes(5);
// To let go of this many live histories frees a megabyte or more.
constexpr size_t kManyTargets = 1000;

}  // namespace

Store::Store(StoreOptions options, SeriesRegistry& registry, const Clock& clock)
    : options_(std::move(options)), registry_(registry), clock_(clock) {}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(StoreOptions options, SeriesRegistry& registry,
                                                   const Clock& clock) {
  std::unique_ptr<Store> store(new Store(std::move(options), registry, clock));
  if (absl::Status status = store->OpenFolder(); !status.ok()) {
    store->discarded_ = true;
    return status;
  }
  return store;
}

// NOLINTNEXTLINE(bugprone-exception-escape): fmt throws only on a bad format, and these are fixed.
Store::~Store() {
  if (thread_.joinable()) {
    thread_.request_stop();
    thread_.join();
  }
  if (discarded_ || options_.folder.empty()) return;
  if (const absl::Status status = Write({}); !status.ok()) {
    Log(LogLevel::kError, "cannot write the store; the history since its last write is lost",
        {{"error", Message(status)}});
  }
}

absl::Status Store::OpenFolder() {
  const std::string& folder = options_.folder;
  if (folder.empty()) {
    writer_ = std::make_unique<StoreWriter>(registry_, StoreFile(), Inventory(), clock_);
    return absl::OkStatus();
  }
  const bool given = options_.folder_was_given;
  const bool needed = options_.needed_now || IdentityOf(given ? folder : DatabasePath(folder));
  if (!needed && !given) return absl::OkStatus();

  absl::Status status = CheckWritable(folder);
  if (status.ok() && needed) {
    status = Attach();
    // The folder could not be made, though it may be: the disk is full, and Flush will try again.
    if (!status.ok() && !IdentityOf(folder)) {
      folder_is_overdue_ = true;
      Report(status, {});
      return absl::OkStatus();
    }
  }
  if (!status.ok()) {
    return given || absl::IsFailedPrecondition(status) ? status : UseMemoryOnly(status);
  }
  if (!writer_ || !writer_->MustReplaceFile()) return absl::OkStatus();
  // If this fails, the old file is read as it is, and Flush will try again.
  status = Write(options_.stop_requested);
  if (absl::IsCancelled(status)) return status;
  Report(status, {});
  return absl::OkStatus();
}

absl::Status Store::Attach() {
  const std::string& folder = options_.folder;
  absl::StatusOr<FolderLock> lock = FolderLock::Take(folder);
  if (!lock.ok()) return lock.status();
  absl::StatusOr<Inventory> inventory = TakeInventory(folder, StoreUse::kOwner);
  if (!inventory.ok()) return inventory.status();
  if (inventory->version == 0 && inventory->damage.ok() && IdentityOf(DatabasePath(folder))) {
    Log(LogLevel::kWarn,
        "the store's file is empty, so history starts afresh; if it was truncated, import a backup",
        {{"path", DatabasePath(folder)}});
  }
  if (!registry_.Restore(*inventory)) {
    return absl::UnavailableError(
        fmt::format("a store has appeared in {}; restart to use it", folder));
  }
  writer_ = std::make_unique<StoreWriter>(
      registry_, StoreFile(folder, *std::move(lock), inventory->version), *inventory, clock_);

  const uint64_t size = StoreSize(folder);
  const auto progress = progress_.Lock();
  if (!progress->health) progress->health = StoreHealth();
  progress->health->size_bytes = size;
  return absl::OkStatus();
}

absl::Status Store::UseMemoryOnly(const absl::Status& why) {
  // What is there already is better than nothing.
  absl::StatusOr<Inventory> inventory = TakeInventory(options_.folder, StoreUse::kVisitor);
  if (absl::IsFailedPrecondition(inventory.status())) return inventory.status();
  if (!inventory.ok() || !registry_.Restore(*inventory)) inventory = Inventory();
  Log(LogLevel::kWarn,
      "history is kept in memory only and will not survive a restart; set --storage.path to a "
      "writable folder, or to nothing to silence this",
      {{"error", Message(why)}});
  options_.folder.clear();
  writer_ = std::make_unique<StoreWriter>(registry_, StoreFile(), *inventory, clock_);
  return absl::OkStatus();
}

void Store::Start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { Loop(stop); });
}

void Store::Loop(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "store");
  while (!stop.stop_requested()) {
    const SteadyTime next = std::chrono::steady_clock::now() + kWritePeriod;
    Flush();
    registry_.write_turns().RestUntil(next, stop);
  }
}

void Store::Flush() {
  if (writer_) writer_->KeepTime(options_.retention);
  const SteadyTime start = clock_.Steady();
  progress_.Lock()->writing_since = start;
  registry_.write_turns().Begin();
  const absl::Status status = Write({});
  if (options_.folder.empty()) registry_.write_turns().NoteMemoryOnly();
  if (status.ok()) registry_.write_turns().NoteWritten();
  if (!options_.folder.empty() && (writer_ || !status.ok()))
    Report(status, clock_.Steady() - start);
  progress_.Lock()->writing_since.reset();
  if (registry_.Refit(clock_.Now()) >= kManyTargets) ReturnFreeMemory();
}

absl::Status Store::Write(const std::function<bool()>& cancelled) {
  if (!writer_) {
    const bool has_nothing = registry_.Names().empty() && registry_.declarations()->size() == 0;
    if (!folder_is_overdue_ && has_nothing) return absl::OkStatus();
    absl::Status status = CheckWritable(options_.folder);
    if (status.ok()) {
      status = Attach();
    } else if (!folder_is_overdue_ && !options_.folder_was_given) {
      status = UseMemoryOnly(status);
    }
    if (!status.ok()) return status;
  }
  return writer_->Sync(cancelled);
}

void Store::Report(const absl::Status& status, Duration took) {
  const bool healthy = status.ok() && took <= kSlowWrite;
  const SteadyTime now = clock_.Steady();
  if (healthy) {
    if (complained_) Log(LogLevel::kInfo, "the store is written again, and has caught up");
    complained_.reset();
  } else if (!complained_ || now - *complained_ >= kComplaintPeriod) {
    complained_ = now;
    if (status.ok()) {
      Log(LogLevel::kWarn, "the store's disk is slow; a crash would lose more than 5s of history",
          {{"write_took", FormatDuration(std::chrono::floor<Millis>(took))}});
    } else {
      Log(LogLevel::kError, "cannot write the store; history is kept in memory until it clears",
          {{"error", Message(status)}});
    }
  }

  const uint64_t size = StoreSize(options_.folder);
  const auto progress = progress_.Lock();
  StoreHealth& health = progress->health ? *progress->health : progress->health.emplace();
  health.healthy = healthy;
  health.size_bytes = size;
  if (writer_) health.errors += writer_->TakeLosses();
  if (status.ok()) {
    health.last_write = clock_.Now();
  } else {
    ++health.errors;
  }
}

std::optional<StoreHealth> Store::health() const {
  Progress progress = progress_.Copy();
  if (progress.health && progress.writing_since &&
      clock_.Steady() - *progress.writing_since > kSlowWrite) {
    progress.health->healthy = false;
  }
  return progress.health;
}

}  // namespace sloprobe::slo
