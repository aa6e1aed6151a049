#ifndef SLOPROBE_SLO_STORE_WRITER_H_
#define SLOPROBE_SLO_STORE_WRITER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/clock.h"
#include "slo/series_registry.h"
#include "slo/store/fold.h"
#include "slo/store/store_file.h"
#include "slo/store/trusted_clock.h"

namespace sloprobe::slo {

// Takes what changes in a registry to the store's file.
//
// The new verdicts of all histories go into one row of a journal, which dirties few pages. Once the
// journal is large, its changes are folded into the pages of their histories, a slice with each
// write, and it is deleted. While the disk fails, changes stay in the live histories, where they
// take the least room. For one thread at a time.
class StoreWriter {
 public:
  // The registry has been restored from `inventory`. Both it and the clock must outlive the writer.
  StoreWriter(SeriesRegistry& registry, StoreFile file, const Inventory& inventory,
              const Clock& clock);
  StoreWriter(const StoreWriter&) = delete;
  StoreWriter& operator=(const StoreWriter&) = delete;
  ~StoreWriter();

  // Writes all that has changed, or after an error nothing, in which case a later call catches up.
  // If the file is of an old format, damaged or gone, it writes a new one, unless `cancelled`.
  absl::Status Sync(const std::function<bool()>& cancelled = {});
  // Call before each Sync of a server. In due time it has them drop what is older than `retention`.
  void KeepTime(Millis retention);

  // Whether the file is damaged or of an old format.
  bool MustReplaceFile() const;
  // How many files it has had to replace because they were damaged or gone, since the last call.
  uint64_t TakeLosses() { return std::exchange(losses_, 0); }

 private:
  using Folded = std::pair<const Fold*, FoldOutcome>;

  // What is stored beside the histories, but for the clock.
  struct Settings {
    bool operator==(const Settings& other) const {
      return configured == other.configured && declared->digest() == other.declared->digest() &&
             shard_count == other.shard_count;
    }

    std::vector<MaintenanceWindow> configured;
    SharedDeclarations declared = Declarations::None();
    size_t shard_count = 1;
  };

  absl::Status WriteNext(const std::function<bool()>& cancelled);
  Batch Collect();
  Settings PresentSettings() const;
  bool SettingsAreStale() const;
  absl::Status WriteSettings(Database& database, const Settings& settings);
  // Calls `write` with fewer and fewer durations, for as long as the disk is too full.
  absl::Status WithDurationsThatFit(const std::function<absl::Status(const Horizons&)>& write);

  bool EndsCompaction() const { return compacting_to_ && to_fold_.empty(); }
  absl::Status Append(const Batch& batch);
  absl::Status Connect();
  absl::Status WriteFolds(Database& database, const Batch& batch, const Horizons& horizons,
                          std::vector<Folded>& folded) const;
  absl::Status WriteBatch(const Batch& batch, const Horizons& horizons);
  absl::Status Replace(const Batch& batch, const std::function<bool()>& cancelled);
  absl::Status WriteDraft(const Batch& batch, const Horizons& horizons, std::string_view log_as,
                          const std::function<bool()>& cancelled);
  void NoteWritten(const Settings& settings);

  SeriesRegistry& registry_;
  const Clock& clock_;
  StoreFile file_;

  std::optional<Batch> pending_;  // Collected, and not yet known to be on the disk.
  bool replacing_ = false;        // Whether `pending_` has every history, for a new file.
  absl::Status replacement_error_;
  SteadyTime next_replacement_;
  uint64_t losses_ = 0;

  size_t histories_ = 0;
  size_t journal_bytes_ = 0;                  // Since the last compaction began.
  std::optional<BatchNumber> compacting_to_;  // The last batch that the one under way will delete.
  BatchNumber last_batch_ = 0;
  std::unordered_set<HistoryId> to_fold_;
  std::unordered_set<HistoryId> to_prune_;

  std::optional<TrustedClock> trusted_;  // Absent until a store that lacks one has been read.
  SteadyTime trusted_at_;
  std::optional<SteadyTime> advanced_at_;
  Millis pruning_period_ = std::chrono::days(1);
  Horizons horizons_;

  Settings saved_settings_;
  std::optional<TrustedClock> saved_clock_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_WRITER_H_
