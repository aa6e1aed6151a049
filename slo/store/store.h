#ifndef SLOPROBE_SLO_STORE_STORE_H_
#define SLOPROBE_SLO_STORE_STORE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/clock.h"
#include "base/guarded.h"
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
  bool healthy = true;  // The last write succeeded, and neither it nor this one is slow.
  uint64_t errors = 0;
  std::optional<WallTime> last_write;  // When the disk last held all that there was.
  uint64_t size_bytes = 0;
};

// Keeps a server's archive on disk. With or without a disk, it prunes and packs it.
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

  // One turn of that thread: writes, and prunes and packs if it is time. Not once it has started.
  void Flush();

 private:
  struct Attachment;

  struct Progress {
    std::optional<StoreHealth> health;
    std::optional<SteadyTime> writing_since;
  };

  Store(StoreOptions options, Archive& archive, const Clock& clock);

  absl::Status OpenFolder();
  // Locks and loads the folder, and sets its store aside if that is damaged.
  absl::Status Attach();
  void UseMemoryOnly(const absl::Status& why);
  void PruneIfDue();
  void WriteAndReport();
  void PackIfDue();
  absl::Status Write();
  void Report(const absl::Status& status, Duration took);
  void Loop(const std::stop_token& stop);

  StoreOptions options_;
  Archive& archive_;
  const Clock& clock_;
  const WallTime opened_wall_;
  const SteadyTime opened_;

  std::unique_ptr<Attachment> attachment_;
  bool ever_attached_ = false;
  std::optional<SteadyTime> pruned_;
  SteadyTime packed_ = opened_;
  std::optional<SteadyTime> complained_;  // Absent while all is well.
  Guarded<Progress> progress_;
  std::jthread thread_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_STORE_H_
