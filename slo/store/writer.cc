#include "slo/store/writer.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/log.h"
#include "base/status.h"
#include "slo/store/declaration_codec.h"
#include "slo/store/rebuild.h"
#include "slo/store/room.h"
#include "slo/store/rules_codec.h"
#include "slo/store/tables.h"

namespace sloprobe::slo {
namespace {

// The journal is in memory too, and is read at each start. This is some thirty probes.
constexpr size_t kJournalBytesForAHistory = 1 << 10;
constexpr size_t kSmallestJournalLimit = size_t{16} << 10;
constexpr size_t kLargestJournalLimit = size_t{16} << 20;
// What compaction and pruning may add to one write, so that new verdicts never wait long for them.
constexpr size_t kFoldsInASlice = 2000;
constexpr size_t kBytesInASlice = size_t{2} << 20;
// After a new file has failed, this many times as long passes before the next try.
constexpr int kReplacementBackoff = 10;

}  // namespace

StoreWriter::StoreWriter(SeriesRegistry& registry, StoreFile file, const Inventory& inventory,
                         const Clock& clock)
    : registry_(registry),
      clock_(clock),
      file_(std::move(file)),
      journal_bytes_(inventory.journal_bytes),
      last_batch_(inventory.last_batch),
      trusted_(inventory.clock),
      trusted_at_(clock.Steady()),
      saved_settings_{inventory.maintenance, inventory.declarations, inventory.shard_count},
      saved_clock_(inventory.clock) {
  if (!trusted_ && inventory.names.empty()) trusted_ = {clock.Now()};
  if (trusted_) horizons_.hours = std::min(trusted_->now, clock.Now()) - DurationLog::kHoursKeptFor;
  file_.DiscardDraft();
}

// The last connection to close cleans up, and only the writer's can.
StoreWriter::~StoreWriter() { registry_.shelf().Lock()->SetSource(nullptr); }

bool StoreWriter::MustReplaceFile() const {
  return file_.version() == 1 || !registry_.shelf().Lock()->damage().ok();
}

void StoreWriter::KeepTime(Millis retention) {
  if (!trusted_) return;
  const SteadyTime steady = clock_.Steady();
  const auto elapsed = std::chrono::floor<Millis>(steady - trusted_at_);
  if (advanced_at_ && steady - *advanced_at_ < pruning_period_ / 10) return;
  trusted_at_ += elapsed;
  retention = std::max(retention, registry_.LongestWindow());
  pruning_period_ = PruningPeriod(retention);
  trusted_->Advance(clock_.Now(), elapsed, retention);
  advanced_at_ = steady;

  const WallTime cutoff = trusted_->now - retention;
  if (std::chrono::abs(cutoff - horizons_.verdicts) < pruning_period_ * 9 / 10) return;
  horizons_ = {cutoff, cutoff, trusted_->now - DurationLog::kHoursKeptFor};
  registry_.Expire(cutoff);
  for (const HistoryId id : registry_.Ids()) to_prune_.insert(id);
}

absl::Status StoreWriter::Sync(const std::function<bool()>& cancelled) {
  const bool catching_up = pending_.has_value();
  absl::Status status = WriteNext(cancelled);
  // The second is for what happened while the first waited, or for the damage that it met.
  if (status.ok() ? catching_up : absl::IsDataLoss(status)) status = WriteNext(cancelled);
  return status;
}

absl::Status StoreWriter::WriteNext(const std::function<bool()>& cancelled) {
  if (!replacing_) {
    const absl::Status in_place = file_.CheckInPlace();
    const bool damaged = !registry_.shelf().Lock()->damage().ok();
    if (!in_place.ok()) {
      Log(LogLevel::kError, "the store is being written anew", {{"error", Message(in_place)}});
    }
    if (damaged || !in_place.ok()) {
      ++losses_;
      registry_.ResaveLive();
    }
    replacing_ = damaged || !in_place.ok() || file_.version() != kStoreVersion;
    if (replacing_) pending_.reset();
  }
  if (!pending_) pending_ = Collect();

  const bool nothing_yet =
      file_.version() == 0 && pending_->empty() && losses_ == 0 && PresentSettings() == Settings();
  absl::Status status;
  if (!nothing_yet) status = replacing_ ? Replace(*pending_, cancelled) : Append(*pending_);
  if (absl::IsDataLoss(status)) registry_.shelf().Lock()->damage().Update(status);
  if (!status.ok()) {
    // The next try takes no more room than it must.
    if (!replacing_)
      std::erase_if(pending_->folds, [](const Fold& fold) { return !fold.required; });
    return status;
  }
  last_batch_ = pending_->number;
  pending_.reset();
  replacing_ = false;
  return status;
}

Batch StoreWriter::Collect() {
  if (replacing_) return registry_.Collect([](HistoryId /*id*/) { return true; });
  const size_t limit = std::clamp(histories_ * kJournalBytesForAHistory, kSmallestJournalLimit,
                                  kLargestJournalLimit);
  if (journal_bytes_ > limit && !compacting_to_) {
    for (const HistoryId id : registry_.shelf().Lock()->backlog().Ids()) to_fold_.insert(id);
    compacting_to_ = last_batch_;
    journal_bytes_ = 0;
  }
  size_t chosen = 0;
  histories_ = 0;
  Batch batch = registry_.Collect([&](HistoryId id) {
    ++histories_;
    return (to_fold_.contains(id) || to_prune_.contains(id)) && ++chosen <= kFoldsInASlice;
  });
  // What is left in the two sets has been dropped.
  if (chosen == 0 && batch.folds.empty()) to_fold_ = to_prune_ = {};
  return batch;
}

StoreWriter::Settings StoreWriter::PresentSettings() const {
  return {registry_.noted_maintenance(), registry_.declarations(), registry_.shard_count()};
}

bool StoreWriter::SettingsAreStale() const {
  if (PresentSettings() != saved_settings_) return true;
  return trusted_ && trusted_ != saved_clock_;
}

absl::Status StoreWriter::WriteSettings(Database& database, const Settings& settings) {
  absl::Status status =
      WriteSetting(database, kMaintenanceSetting, EncodeWindows(settings.configured));
  if (status.ok()) {
    status =
        WriteSetting(database, kDeclarationsSetting, EncodeDeclarations(settings.declared->All()));
  }
  if (status.ok())
    status = WriteSetting(database, kShardCountSetting, std::to_string(settings.shard_count));
  if (!trusted_) trusted_ = {clock_.Now()};
  if (status.ok()) status = WriteSetting(database, kClockSetting, trusted_->Encode());
  return status;
}

void StoreWriter::NoteWritten(const Settings& settings) {
  saved_settings_ = settings;
  saved_clock_ = trusted_;
}

absl::Status StoreWriter::WithDurationsThatFit(
    const std::function<absl::Status(const Horizons&)>& write) {
  Horizons horizons = horizons_;
  absl::Status status = write(horizons);
  const WallTime now = clock_.Now();
  for (const WallTime from :
       {now - DurationLog::kHoursKeptFor, now - DurationLog::kDay, kAllTime.to}) {
    if (!absl::IsResourceExhausted(status)) break;
    horizons.durations = from;
    status = write(horizons);
    if (status.ok()) LogShortOfRoom();
  }
  return status;
}

absl::Status StoreWriter::Append(const Batch& batch) {
  const bool ends_compaction = EndsCompaction();
  if (batch.empty() && !ends_compaction && !SettingsAreStale()) return absl::OkStatus();
  absl::Status status = Connect();
  if (status.ok()) status = MakeRoom(file_, horizons_.durations);
  // Even if that failed, the batch may fit.
  if (file_.connected() && !absl::IsDataLoss(status)) {
    const auto write = [&](const Horizons& horizons) { return WriteBatch(batch, horizons); };
    const bool brings_past = std::ranges::any_of(batch.folds, &Fold::required);
    status = brings_past ? WithDurationsThatFit(write) : write(horizons_);
  }
  if (absl::IsResourceExhausted(status)) file_.DeleteFormat1Copy();
  if (!status.ok()) file_.Disconnect();
  return status;
}

absl::Status StoreWriter::Connect() {
  if (file_.connected()) return absl::OkStatus();
  absl::StatusOr<SharedDatabase> reader = file_.Connect();
  if (!reader.ok()) return reader.status();
  registry_.shelf().Lock()->SetSource(ReadTablesOf(*std::move(reader)));
  return absl::OkStatus();
}

absl::Status StoreWriter::WriteFolds(Database& database, const Batch& batch,
                                     const Horizons& horizons, std::vector<Folded>& folded) const {
  size_t bytes = 0;
  for (const Fold& fold : batch.folds) {
    if (!fold.required && bytes > kBytesInASlice) continue;
    const absl::StatusOr<FoldOutcome> outcome =
        FoldIn(database, fold, batch.number, horizons, to_prune_.contains(fold.id));
    if (!outcome.ok()) return outcome.status();
    bytes += outcome->bytes_written;
    folded.emplace_back(&fold, *outcome);
  }
  return absl::OkStatus();
}

absl::Status StoreWriter::WriteBatch(const Batch& batch, const Horizons& horizons) {
  const Settings settings = PresentSettings();
  const bool ends_compaction = EndsCompaction();
  const bool writes_settings = SettingsAreStale();
  std::vector<Folded> folded;
  absl::Status committed = file_.writer().Lock()->Transact([&](Database& database) {
    absl::Status status = WriteFolds(database, batch, horizons, folded);
    for (const HistoryId id : batch.dropped) {
      if (status.ok()) status = DeleteHistory(database, id);
    }
    if (status.ok() && ends_compaction) {
      status = database.Execute("DELETE FROM journal WHERE batch <= ?", {*compacting_to_});
    }
    if (status.ok() && !batch.journal.empty())
      status = WriteJournal(database, batch.number, batch.journal);
    if (status.ok() && writes_settings) status = WriteSettings(database, settings);
    return status;
  });
  if (!committed.ok()) return committed;

  for (const auto& [fold, outcome] : folded) {
    registry_.shelf().Lock()->backlog().Forget(fold->id, batch.number);
    to_fold_.erase(fold->id);
    if (to_prune_.erase(fold->id) > 0 && outcome.left_empty)
      registry_.DropIfUnused(fold->name, fold->id);
  }
  for (const HistoryId id : batch.dropped) to_fold_.erase(id);
  if (ends_compaction) compacting_to_.reset();
  if (writes_settings) NoteWritten(settings);
  journal_bytes_ += batch.journal.size();
  return committed;
}

absl::Status StoreWriter::Replace(const Batch& batch, const std::function<bool()>& cancelled) {
  const SteadyTime start = clock_.Steady();
  if (start < next_replacement_) return replacement_error_;
  const bool migrates = file_.version() == 1;
  std::string_view log_as;
  if (file_.version() != 0)
    log_as = migrates ? "migrating the store to format 2" : "rewriting the store";
  if (!log_as.empty()) Log(LogLevel::kInfo, log_as, {{"histories", batch.folds.size()}});

  replacement_error_ = WithDurationsThatFit([&](const Horizons& horizons) {
    absl::Status status = WriteDraft(batch, horizons, log_as, cancelled);
    if (!status.ok()) file_.DiscardDraft();
    return status;
  });
  const Duration took = clock_.Steady() - start;
  if (!replacement_error_.ok()) {
    next_replacement_ = start + kReplacementBackoff * took;
    return replacement_error_;
  }
  if (migrates) {
    Log(LogLevel::kInfo,
        "the store is migrated; sloprobe.db.format1 is the old one, for going back",
        {{"took", FormatDuration(std::chrono::ceil<Millis>(took))}});
  }
  journal_bytes_ = 0;
  compacting_to_.reset();
  to_fold_.clear();
  return absl::OkStatus();
}

absl::Status StoreWriter::WriteDraft(const Batch& batch, const Horizons& horizons,
                                     std::string_view log_as,
                                     const std::function<bool()>& cancelled) {
  const Settings settings = PresentSettings();
  Rebuild rebuild(registry_.shelf(), batch, clock_, {horizons, log_as, cancelled});
  absl::StatusOr<SharedDatabase> draft = file_.BeginDraft();
  if (!draft.ok()) return draft.status();
  // Nobody else has it yet. Its lock, if held, would come before the shelf's, unlike a reader's.
  Database& unshared = *(*draft)->Lock();
  absl::Status status = unshared.Transact([&](Database& database) {
    absl::Status copied = rebuild.CopyTo(database);
    // The last verdict is the best word on when a store without a clock was last written.
    if (copied.ok() && !trusted_)
      trusted_ = {std::min(rebuild.newest().value_or(kAllTime.to), clock_.Now())};
    return copied.ok() ? WriteSettings(database, settings) : copied;
  });
  if (!status.ok()) return status;

  const absl::StatusOr<SharedDatabase> finished = file_.FinishDraft(*std::move(draft));
  if (!finished.ok()) return finished.status();
  std::unique_ptr<HistorySource> copy = ReadTablesOf(*finished);
  status = rebuild.Verify(*copy);
  if (!status.ok()) return status;

  const auto shelf = registry_.shelf().Lock();
  status = file_.PublishDraft(*finished, shelf->damage(), clock_.Now());
  if (!status.ok()) return status;
  shelf->SetSource(std::move(copy));
  shelf->damage() = absl::OkStatus();
  for (const Fold& fold : batch.folds) shelf->backlog().Forget(fold.id, batch.number);
  NoteWritten(settings);
  return status;
}

}  // namespace sloprobe::slo
