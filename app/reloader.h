#ifndef SLOPROBE_APP_RELOADER_H_
#define SLOPROBE_APP_RELOADER_H_

#include <functional>
#include <memory>
#include <optional>

#include "app/flags.h"
#include "base/guarded.h"
#include "config/slo_files.h"
#include "config/target_files.h"
#include "exporter/self_readings.h"
#include "monitor/monitor.h"
#include "monitor/requests/request_monitor.h"

namespace sloprobe::app {

// Puts configurations in force, each whole or not at all. Safe on any thread.
class Reloader {
 public:
  using Applied = std::function<void(const std::shared_ptr<const config::Config>&)>;
  using Prepare = std::function<absl::Status(const std::shared_ptr<const config::Config>&)>;

  // `prepare` gives a configuration to the parts other than the monitor, or refuses it. `applied`
  // is called once the monitor has it too.
  Reloader(const Flags& flags, monitor::Monitor& monitor, monitor::RequestMonitor& requests,
           Prepare prepare, Applied applied);

  absl::Status Start(const std::shared_ptr<const config::Config>& config);
  // On failure the old configuration stays, and the log and status() say so.
  absl::Status Reload();
  // Call every second. Follows the target and SLO files, and the configuration if auto-reload is
  // on.
  void Poll();

  exporter::SelfReadings::Reload status() const { return status_.Copy(); }

 private:
  // The files that are followed. Its lock is held through a whole reload, so that two never mix.
  struct Files {
    std::unique_ptr<config::TargetFiles> target_files;
    std::unique_ptr<config::SloFiles> slo_files;
    SteadyTime next_check;
    std::optional<uint64_t> tried_hash;  // Of the configuration as last loaded, valid or not.
  };

  absl::Status LoadAndApply(Files& files);
  absl::Status Apply(const std::shared_ptr<const config::Config>& config, Files& files);
  bool Refresh(config::TargetFiles& target_files);
  bool Refresh(config::SloFiles& slo_files);
  bool AutoReloadIsDue(Files& files) const;

  const Flags& flags_;
  monitor::Monitor& monitor_;
  monitor::RequestMonitor& requests_;
  const Prepare prepare_;
  const Applied applied_;
  Guarded<Files> files_;
  Guarded<exporter::SelfReadings::Reload>
      status_;  // Apart, so that reading it waits for no reload.
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_RELOADER_H_
