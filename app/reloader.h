#ifndef SLOPROBE_APP_RELOADER_H_
#define SLOPROBE_APP_RELOADER_H_

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "app/flags.h"
#include "base/guarded.h"
#include "config/target_files.h"
#include "exporter/metrics/self_metrics.h"
#include "monitor/monitor.h"

namespace sloprobe::app {

// Puts configurations in force, each whole or not at all. Safe on any thread.
class Reloader {
 public:
  using Prepare = std::function<absl::Status(const std::shared_ptr<const config::Config>&)>;

  // `prepare` gives a configuration to the parts other than the monitor, or refuses it.
  Reloader(const Flags& flags, monitor::Monitor& monitor, Prepare prepare);

  absl::Status Start(const std::shared_ptr<const config::Config>& config);
  // On failure the old configuration stays, and the log and status() say so.
  absl::Status Reload();
  // Call every second. Follows the target files, and the configuration if auto-reload is on.
  void Poll();

  exporter::SelfReadings::Reload status() const { return status_.Copy(); }

 private:
  // Each of these needs mutex_.
  absl::Status ReloadLocked();
  absl::Status Apply(const std::shared_ptr<const config::Config>& config);
  bool RefreshTargetFiles();
  bool AutoReloadIsDue();

  const Flags& flags_;
  monitor::Monitor& monitor_;
  const Prepare prepare_;
  Guarded<exporter::SelfReadings::Reload> status_;

  std::mutex mutex_;  // Guards all below.
  std::unique_ptr<config::TargetFiles> target_files_;
  SteadyTime next_check_;
  std::optional<uint64_t> tried_hash_;  // Of the files as last loaded, or found wanting.
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_RELOADER_H_
