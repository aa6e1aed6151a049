#ifndef SLOPROBE_SLO_STORE_STORE_H_
#define SLOPROBE_SLO_STORE_STORE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/clock.h"
#include "base/time.h"
#include "slo/archive.h"

namespace sloprobe::slo {

struct StoreOptions {
  std::string folder;  // Empty: memory only.
  // An unwritable folder is an error if the user chose it, and else a warning.
  bool folder_was_given = false;
  // Whether there will surely be targets. If not, the folder is made when the first one comes.
  bool needed_now = false;
  Millis retention = std::chrono::days(400);
};

struct StoreHealth {
  bool healthy = true;  // Whether the last attempt to write succeeded.
  uint64_t errors = 0;
  std::optional<WallTime> last_write;
  uint64_t size_bytes = 0;
};

// Keeps a server's archive on disk, and prunes it, with or without a disk.
class Store {
 public:
  // Loads the folder into `archive`, which like `clock` must outlive the store. Fails if another
  // process holds the folder, its format is newer, or it was given and cannot be written.
  static absl::StatusOr<std::unique_ptr<Store>> Open(StoreOptions options, Archive& archive,
                                                     const Clock& clock);
  // Writes what is left, so stop probing first.
  ~Store();

  // Starts the thread that writes every two seconds. Call it once the targets are configured.
  void Start();

  // Absent while history is in memory only. Safe on any thread, and never waits for the disk.
  std::optional<StoreHealth> health() const;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_STORE_H_
