#ifndef SLOPROBE_SLO_ARCHIVE_H_
#define SLOPROBE_SLO_ARCHIVE_H_

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/guarded.h"
#include "base/time.h"
#include "slo/history.h"
#include "slo/maintenance_window.h"

namespace sloprobe::slo {

using SharedHistory = std::shared_ptr<Guarded<History>>;

// The history of every target, tracked now or not. Safe on any thread.
class Archive {
 public:
  // The history called `name`, made if it is new. If `renamed_from` has one, it moves to `name`,
  // but only once, so that the old name can be used again.
  SharedHistory Open(const std::string& name, const std::string& renamed_from = "");

  // Null if there is none.
  SharedHistory Find(std::string_view name) const;

  // Sorted by name. Some may be empty.
  std::vector<SharedHistory> All() const;

  // Adds a history, or lets it fill the unknown time of the one that has its name.
  void Add(History history);

  // Forgets what is older than both `retention` and the longest SLO window, and drops the empty
  // histories that nobody holds. False if nothing went.
  bool Prune(WallTime now, Millis retention);

  // Call with the windows of each configuration. Logs a warning for each window of the last call,
  // also an earlier process's, that had begun and is gone; and gives those.
  std::vector<MaintenanceWindow> NoteMaintenance(std::vector<MaintenanceWindow> windows,
                                                 WallTime now);
  std::vector<MaintenanceWindow> noted_maintenance() const { return maintenance_.Copy(); }
  // Takes the windows that an earlier process noted, unless this one has noted some.
  void RestoreMaintenance(std::vector<MaintenanceWindow> windows);

  // While this is held no history moves to another name, so each is seen in exactly one place.
  std::unique_lock<std::mutex> HoldRenames() const { return std::unique_lock(rename_mutex_); }

 private:
  Guarded<std::map<std::string, SharedHistory, std::less<>>> histories_;
  Guarded<std::vector<MaintenanceWindow>> maintenance_;
  mutable std::mutex rename_mutex_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ARCHIVE_H_
