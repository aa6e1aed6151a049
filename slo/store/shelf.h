#ifndef SLOPROBE_SLO_STORE_SHELF_H_
#define SLOPROBE_SLO_STORE_SHELF_H_

#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "slo/record.h"
#include "slo/store/backlog.h"
#include "slo/store/inventory.h"
#include "slo/store/source.h"

namespace sloprobe::slo {

// Brings the pages of one history up to date.
struct Fold {
  HistoryId id = 0;
  std::string name;
  Backlog::Changes changes;
  bool required = false;  // The journal lacks them, or the name is new to this id.
};

// What one transaction writes. To write it twice does no harm.
struct Batch {
  bool empty() const { return journal.empty() && folds.empty() && dropped.empty(); }

  BatchNumber number = 0;
  std::string journal;
  std::vector<Fold> folds;
  std::vector<HistoryId> dropped;
};

// The whole past of every history, by id: what the disk has, and on top of that the changes that it
// has yet to fold in. A change is part of the past from the moment it is put here, so readers need
// not care how far the writer has come, or whether there is one. Not thread-safe.
class Shelf {
 public:
  enum class Route {
    kJournal,  // For the few bytes that a probe adds.
    kPages,    // For a large change, a new history or a new name.
  };

  // If it holds histories already nothing changes, and it is false unless there is no store.
  bool Restore(Inventory& inventory);
  void SetSource(std::unique_ptr<HistorySource> source) { source_ = std::move(source); }

  // After DataLoss, `record` has what could be read.
  absl::Status Read(HistoryId id, const Reach& reach, HistoryRecord& record);
  // Without the backlog.
  absl::Status ReadFolded(HistoryId id, const Reach& reach, StoredRecord& stored);

  HistoryId NewId() { return ++last_id_; }
  void Put(HistoryId id, const HistoryChange& change, Route route);
  void Drop(HistoryId id);

  bool needs_fold(HistoryId id) const { return bypassed_journal_.contains(id); }
  bool has_unwritten() const { return !batch_.empty() || !bypassed_journal_.empty(); }
  // Ends the batch under way. It has no folds yet.
  Batch CloseBatch();
  Backlog& backlog() { return backlog_; }

  // The first damage that was met and has not been repaired.
  absl::Status& damage() { return damage_; }

 private:
  std::unique_ptr<HistorySource> source_;
  Backlog backlog_;
  HistoryId last_id_ = 0;
  Batch batch_ = {.number = 1};
  std::unordered_set<HistoryId> bypassed_journal_;
  absl::Status damage_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_SHELF_H_
