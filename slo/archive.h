#ifndef SLOPROBE_SLO_ARCHIVE_H_
#define SLOPROBE_SLO_ARCHIVE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/guarded.h"
#include "base/time.h"
#include "slo/history.h"
#include "slo/maintenance_window.h"
#include "slo/store/packed_history.h"

namespace sloprobe::slo {

using SharedHistory = std::shared_ptr<Guarded<History>>;

// The history of every target, tracked now or not. One that nobody holds can be packed, and is
// unpacked when it is next asked for. Safe on any thread, and never waits for a disk.
class Archive {
 public:
  // The history called `name`, made if it is new. If `renamed_from` has one, it moves to `name`,
  // but only once, so that the old name can be used again.
  SharedHistory Open(const std::string& name, const std::string& renamed_from = "");

  // Null if there is none.
  SharedHistory Find(std::string_view name);

  // These leave a packed history packed. The names are sorted, and some histories may be empty.
  std::vector<std::string> Names() const;
  bool Has(std::string_view name) const;
  std::optional<History> Copy(std::string_view name) const;

  // The histories that are not packed, and those among them that nobody holds.
  std::vector<SharedHistory> Unpacked() const;
  std::vector<SharedHistory> Idle() const;
  // Packs one that Idle gave, unless another holds it by now or it is not at `revision`.
  bool Pack(const SharedHistory& history, uint64_t revision);

  // Adds a history, or lets it fill the unknown time of the one that has its name.
  void Add(History history);
  // False, with nothing changed, if the name has a history.
  bool AddPacked(const std::string& name, const PackedHistory& history);

  // Forgets what is older than both `retention` and the longest SLO window, and drops the empty
  // histories that nobody holds. False if nothing went. For one thread, the one that packs.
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
  // No name is in both maps.
  struct Histories {
    // Unpacks it if need be. Null if there is none.
    SharedHistory Find(std::string_view name);
    SharedHistory Insert(History history);

    std::map<std::string, SharedHistory, std::less<>> unpacked;
    std::map<std::string, PackedHistory, std::less<>> packed;
  };

  std::vector<std::string> PackedNames() const;

  Guarded<Histories> histories_;
  Guarded<std::vector<MaintenanceWindow>> maintenance_;
  mutable std::mutex rename_mutex_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ARCHIVE_H_
