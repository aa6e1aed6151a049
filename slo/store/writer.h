#ifndef SLOPROBE_SLO_STORE_WRITER_H_
#define SLOPROBE_SLO_STORE_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "slo/archive.h"
#include "slo/store/database.h"
#include "slo/store/folder.h"
#include "slo/store/past_codec.h"
#include "slo/store/reader.h"

namespace sloprobe::slo {

// Brings the database in a folder up to date with an archive. It remembers how much of each history
// is written and queues nothing, so a disk that fails for long costs no memory.
//
// New probes of all targets go into one row of a journal, which dirties few pages. Once the journal
// outweighs the histories, their rows are written anew, a slice at a time, and it is deleted.
//
// For one thread at a time. Its owner holds the folder's lock.
class StoreWriter {
 public:
  // `contents` is what the folder holds, or held if it was damaged and set aside. It moves into
  // `archive`, which must outlive the writer.
  StoreWriter(std::string folder, StoreContents contents, Archive& archive);

  // Writes all that has changed in one transaction, or nothing, in which case a later call catches
  // up. After DataLoss the file is not what this writer knows, and only a new one can go on.
  absl::Status Sync();

  // Has the coming calls of Sync fold the journal in and drop what was pruned.
  void Compact();

  // Packs each history that nobody holds, if its row has all of it; or else has Sync rewrite that
  // row, for the next call. Gives how many it packed.
  size_t PackIdle();

 private:
  // What the database holds of one history.
  struct Saved {
    std::weak_ptr<const void> owner;  // So that no other history gets the same address.
    int64_t id = 0;
    std::optional<uint64_t> edition;  // Absent if the row is of no edition that the history had.
    uint64_t revision = 0;
    PastMark mark;
    size_t row_bytes = 0;
    bool row_is_behind = false;
    bool due = false;   // Whether compaction or packing waits for its row.
    uint64_t seen = 0;  // The last pass over the archive that found it.
  };

  struct Batch;

  absl::Status Connect();
  Batch Collect();
  // Null if the history has no row.
  Saved* FindSaved(const SharedHistory& shared);
  void CollectHistory(const SharedHistory& shared, Batch& batch);
  static void CollectChange(const History& history, const void* key, const Saved& saved,
                            Batch& batch);
  absl::Status Write(const Batch& batch);
  void Commit(Batch batch);

  const std::string folder_;
  Archive& archive_;
  FileIdentity file_;
  std::optional<Database> database_;
  bool has_tables_ = false;
  bool in_doubt_ = false;  // Whether the last write failed.

  std::unordered_map<const void*, Saved> saved_;
  // The ids of the packed histories, by name. Their rows need nothing from the journal.
  std::unordered_map<std::string, int64_t> packed_ids_;
  std::vector<int64_t> dropped_ids_;  // Of packed histories that the archive has since dropped.
  std::vector<MaintenanceWindow> saved_maintenance_;
  uint64_t pass_ = 0;
  int64_t last_id_ = 0;
  int64_t last_batch_ = 0;
  size_t rows_bytes_ = 0;                 // Of `saved_`, which is what compaction may rewrite.
  size_t journal_bytes_ = 0;              // Since the last compaction began.
  std::optional<int64_t> compacting_to_;  // The last batch that the one under way will delete.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_WRITER_H_
