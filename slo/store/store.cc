#include "slo/store/store.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/log.h"
#include "base/memory.h"
#include "base/status.h"
#include "slo/store/folder.h"
#include "slo/store/offline.h"
#include "slo/store/reader.h"
#include "slo/store/writer.h"

namespace sloprobe::slo {
namespace {

constexpr auto kWritePeriod = std::chrono::seconds(2);
// Beyond this, a crash could lose more than the five seconds that we promise.
constexpr auto kSlowWrite = std::chrono::seconds(3);
constexpr auto kComplaintPeriod = std::chrono::minutes(5);
constexpr Millis kLongestPrunePeriod = std::chrono::days(1);
// Long enough that after a start, most discovered and adopted targets are back before it ends.
constexpr auto kPackPeriod = std::chrono::seconds(30);
// A history with no probe for this long is loaded packed, which keeps a start small.
constexpr auto kSurelyRemoved = std::chrono::hours(1);
// Packing this many frees a megabyte or more.
constexpr size_t kManyTargets = 1000;

}  // namespace

struct Store::Attachment {
  FolderLock lock;
  StoreWriter writer;
};

Store::Store(StoreOptions options, Archive& archive, const Clock& clock)
    : options_(std::move(options)),
      archive_(archive),
      clock_(clock),
      opened_wall_(clock.Now()),
      opened_(clock.Steady()) {}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(StoreOptions options, Archive& archive,
                                                   const Clock& clock) {
  std::unique_ptr<Store> store(new Store(std::move(options), archive, clock));
  if (absl::Status status = store->OpenFolder(); !status.ok()) {
    store->options_.folder.clear();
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
  if (options_.folder.empty()) return;
  // The targets may not have been configured, so this is no time to prune.
  absl::Status status = Write();
  if (absl::IsDataLoss(status)) status = Write();  // Into a new file.
  if (!status.ok()) {
    Log(LogLevel::kError, "cannot write the store; the history since its last write is lost",
        {{"error", Message(status)}});
  }
}

absl::Status Store::OpenFolder() {
  const std::string& folder = options_.folder;
  if (folder.empty()) return absl::OkStatus();
  const bool given = options_.folder_was_given;
  const bool needed = options_.needed_now || IdentityOf(given ? folder : DatabasePath(folder));
  if (!needed && !given) return absl::OkStatus();

  absl::Status status = CheckWritable(folder);
  if (status.ok() && needed) {
    status = Attach();
    // The folder could not be made, though it may be: the disk is full, and Flush will try again.
    if (!status.ok() && !IdentityOf(folder)) {
      ever_attached_ = true;
      Report(status, {});
      return absl::OkStatus();
    }
  }
  if (status.ok() || given || absl::IsFailedPrecondition(status)) return status;
  // What is there already is better than nothing.
  if (absl::Status loaded = LoadStore(folder, archive_); absl::IsFailedPrecondition(loaded)) {
    return loaded;
  }
  UseMemoryOnly(status);
  return absl::OkStatus();
}

absl::Status Store::Attach() {
  const std::string& folder = options_.folder;
  absl::StatusOr<FolderLock> lock = FolderLock::Take(folder);
  if (!lock.ok()) return lock.status();
  absl::StatusOr<StoreContents> contents = ReadStore(folder, clock_.Now() - kSurelyRemoved);
  if (!contents.ok()) return contents.status();

  const bool damaged = !contents->damage.ok();
  if (damaged) {
    const absl::StatusOr<std::string> aside = SetAside(folder, clock_.Now());
    if (!aside.ok()) return aside.status();
    Log(LogLevel::kError,
        "THE STORE IS DAMAGED and was set aside; a new one starts with what could be read, and the "
        "rest of the history is unknown until you import a backup",
        {{"error", Message(contents->damage)},
         {"moved_to", *aside},
         {"targets_recovered", contents->histories.size()}});
  } else if (!contents->exists && IdentityOf(DatabasePath(folder))) {
    Log(LogLevel::kWarn,
        "the store's file is empty, so history starts afresh; either it was truncated, and you "
        "should import a backup, or sloprobe stopped while first making it, and nothing is lost",
        {{"path", DatabasePath(folder)}});
  }
  attachment_.reset(  // NOLINT(modernize-make-unique): it cannot build an aggregate in place.
      new Attachment{*std::move(lock), StoreWriter(folder, *std::move(contents), archive_)});
  ever_attached_ = true;

  const uint64_t size = StoreSize(folder);
  const auto progress = progress_.Lock();
  if (!progress->health) progress->health = StoreHealth();
  progress->health->size_bytes = size;
  if (damaged) ++progress->health->errors;
  return absl::OkStatus();
}

void Store::UseMemoryOnly(const absl::Status& why) {
  Log(LogLevel::kWarn,
      "history is kept in memory only and will not survive a restart; set --storage.path to a "
      "writable folder, or to nothing to silence this",
      {{"error", Message(why)}});
  options_.folder.clear();
}

void Store::Start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { Loop(stop); });
}

void Store::Loop(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "store");
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  while (!stop.stop_requested()) {
    const SteadyTime next = std::chrono::steady_clock::now() + kWritePeriod;
    Flush();
    sleeper.wait_until(lock, stop, next, [] { return false; });
  }
}

void Store::Flush() {
  PruneIfDue();
  if (!options_.folder.empty()) WriteAndReport();
  PackIfDue();
}

void Store::WriteAndReport() {
  const SteadyTime start = clock_.Steady();
  progress_.Lock()->writing_since = start;
  const absl::Status status = Write();
  if (!options_.folder.empty() && (attachment_ || !status.ok())) {
    Report(status, clock_.Steady() - start);
  }
  progress_.Lock()->writing_since.reset();
}

void Store::PruneIfDue() {
  const SteadyTime steady = clock_.Steady();
  if (pruned_ && steady - *pruned_ < std::min(options_.retention / 10, kLongestPrunePeriod)) return;
  pruned_ = steady;
  // A wall clock that leaps ahead must not make all history look old.
  const WallTime now =
      std::min(clock_.Now(), opened_wall_ + std::chrono::floor<Millis>(steady - opened_));
  if (archive_.Prune(now, options_.retention) && attachment_) attachment_->writer.Compact();
}

void Store::PackIfDue() {
  const SteadyTime now = clock_.Steady();
  if (now - packed_ < kPackPeriod) return;
  packed_ = now;
  size_t packed = 0;
  if (attachment_) {
    packed = attachment_->writer.PackIdle();
  } else {
    for (const SharedHistory& history : archive_.Idle()) {
      const uint64_t revision = history->Lock()->revision();
      if (archive_.Pack(history, revision)) ++packed;
    }
  }
  if (packed >= kManyTargets) ReturnFreeMemory();
}

absl::Status Store::Write() {
  if (attachment_) {
    absl::Status status = attachment_->writer.Sync();
    // Memory still holds everything, so reading the folder afresh loses nothing.
    if (absl::IsDataLoss(status)) attachment_.reset();
    return status;
  }
  if (!ever_attached_ && archive_.Names().empty()) return absl::OkStatus();
  absl::Status status = CheckWritable(options_.folder);
  if (!status.ok() && !ever_attached_ && !options_.folder_was_given) {
    UseMemoryOnly(status);
    return absl::OkStatus();
  }
  if (status.ok()) status = Attach();
  return status.ok() ? attachment_->writer.Sync() : status;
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
