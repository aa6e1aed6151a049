#ifndef SLOPROBE_SLO_SERIES_REGISTRY_H_
#define SLOPROBE_SLO_SERIES_REGISTRY_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/guarded.h"
#include "base/time.h"
#include "slo/declarations.h"
#include "slo/directory.h"
#include "slo/history.h"
#include "slo/maintenance_window.h"
#include "slo/store/inventory.h"
#include "slo/store/shelf.h"
#include "slo/store/write_turns.h"

namespace sloprobe::slo {

// Every history by its name, whether or not anything still produces it. This is where producers and
// readers meet.
//
// A producer opens a history, lists it in the directory, and records into it. For as long as it
// does, that history is live: it is in memory with its SLO window, and neither recording nor
// reading its figures waits for a disk. All else lies on the shelf, from which Read gives any
// range. The store's thread moves changes from the live histories to the shelf and on to the disk.
//
// Safe on any thread. Locks are taken in the order shelf, entries, one history, declared.
class SeriesRegistry {
 public:
  // The live history called `name`, made if it is new. If `renamed_from` has a history, that moves
  // to `name`, but only once, so that the old name can be used again. It reads the disk only for a
  // stored history that is not live.
  SharedHistory Open(const std::string& name, const std::string& renamed_from = "");
  // Gives a live history its rules, once it holds what they need. That may read the disk.
  void Configure(const SharedHistory& history, Rules rules, WallTime now);

  // A copy of a part of a history, which is empty for an unknown name.
  absl::StatusOr<History> Read(const std::string& name, const Reach& reach) const;
  // Has `edit` work on the whole past of a history, which is made if it is new.
  absl::Status Edit(const std::string& name, const std::function<void(History&)>& edit);

  // Fills the unknown time of a history from a peer's copy, while its producer goes on recording.
  // Says whether it gained anything.
  absl::StatusOr<bool> FillWithCopy(const std::string& name, const History& copy);

  Directory& directory() { return directory_; }
  const Directory& directory() const { return directory_; }

  // Sorted. Some of the histories may be empty.
  std::vector<std::string> Names(std::string_view prefix = "") const;
  bool Has(std::string_view name) const { return entries_.Lock()->contains(name); }

  // Call with the windows of each configuration. Logs a warning for each window of the last call,
  // also an earlier process's, that had begun and is gone; and gives those.
  std::vector<MaintenanceWindow> NoteMaintenance(std::vector<MaintenanceWindow> windows,
                                                 WallTime now);
  std::vector<MaintenanceWindow> noted_maintenance() const { return maintenance_.Copy(); }

  // Merges `windows` into the declared maintenance, which applies to every history at once.
  void Declare(std::span<const SharedWindow> windows);
  SharedDeclarations declarations() const { return declared_.Lock()->windows; }

  // How many shards the past of this store's targets may be spread over. It is stored.
  size_t shard_count() const { return shard_count_; }
  void NoteShardCount(size_t count) { shard_count_ = count; }

  WriteTurns& write_turns() { return write_turns_; }

  // The rest is for the store, on one thread; series_registry_upkeep.cc has it.

  // Takes the histories of `inventory`. False if there is a store and some are shelved already.
  bool Restore(Inventory& inventory);
  // Shelves what has changed and closes the batch. It gets a fold for each history that requires
  // one, and for each that `wanted` chooses.
  Batch Collect(const std::function<bool(HistoryId)>& wanted);
  // Has each live history hold what it needs at `now`, and lets go of those that nobody uses. Gives
  // how many it let go.
  size_t Refit(WallTime now);
  // Has all that is in memory written again, for a store that has lost some of it.
  void ResaveLive();
  // The store is dropping what was over by `time`.
  void Expire(WallTime time);
  // Forgets a history that the store has found empty, unless it is in use.
  void DropIfUnused(const std::string& name, HistoryId id);
  std::vector<HistoryId> Ids() const;
  Millis LongestWindow() const;
  Guarded<Shelf>& shelf() { return shelf_; }

 private:
  struct Entry {
    HistoryId id = 0;  // Zero until something of it is shelved. It changes under both locks.
    Millis window{};
    SharedHistory live;
  };

  struct Declared {
    SharedDeclarations windows = Declarations::None();
    WallTime horizon = kAllTime.from;  // What was over by then has been dropped.
  };

  // With an id of zero if there is none.
  Entry Find(std::string_view name) const;
  std::vector<SharedHistory> Live() const;
  SharedHistory OpenOne(const std::string& name);
  SharedHistory OpenOne(Shelf& shelf, const std::string& name);
  SharedHistory MakeLive(const std::string& name, HistoryId read_id, HistoryRecord record,
                         TimeRange held);
  absl::StatusOr<History> ReadFrom(Shelf& shelf, const std::string& name, const Reach& reach) const;
  // Moves the changes of a history, which may be null, to the shelf.
  void ShelveLive(Shelf& shelf, const SharedHistory& live);
  void Put(Shelf& shelf, const std::string& name, const HistoryChange& change, Shelf::Route route);
  void Hold(Shelf& shelf, const SharedHistory& history, TimeRange needed);
  // Has a live history follow a change that was made on the shelf.
  void Reload(Shelf& shelf, const std::string& name);
  absl::Status Rename(Shelf& shelf, const std::string& former, const std::string& heir);

  mutable Guarded<Shelf> shelf_;
  Guarded<std::map<std::string, Entry, std::less<>>> entries_;
  Guarded<std::vector<MaintenanceWindow>> maintenance_;
  Guarded<Declared> declared_;
  std::atomic<size_t> shard_count_ = 1;
  Directory directory_;
  WriteTurns write_turns_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_SERIES_REGISTRY_H_
