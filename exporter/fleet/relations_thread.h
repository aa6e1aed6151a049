#ifndef SLOPROBE_EXPORTER_FLEET_RELATIONS_THREAD_H_
#define SLOPROBE_EXPORTER_FLEET_RELATIONS_THREAD_H_

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>

#include "base/clock.h"
#include "config/config.h"
#include "exporter/fleet/fleet.h"
#include "monitor/relations/relations.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// Runs the composites and dependencies of this process, with the histories of its fleet.
class RelationsThread {
 public:
  // Starts its thread. The arguments must outlive it.
  RelationsThread(slo::SeriesRegistry& registry, Fleet& fleet, const Clock& clock);

  // Call once the monitor has the targets of `config`. It waits for that to take effect, though not
  // for long: a thousand new composites come one after the other.
  void Configure(std::shared_ptr<const config::Config> config);
  void Stop() {
    thread_.request_stop();
    if (thread_.joinable()) thread_.join();
  }

 private:
  void Run(const std::stop_token& stop);
  // Gives the time at which there is more to do.
  WallTime Turn(const std::shared_ptr<const config::Config>& config);

  slo::SeriesRegistry& registry_;

  Fleet& fleet_;
  const Clock& clock_;
  monitor::Relations relations_;
  std::unique_ptr<Conversation> conversation_;  // Kept for its connections.
  bool warned_of_shards_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  // These two are under the mutex. The second is the last that has taken effect.
  std::shared_ptr<const config::Config> config_;
  std::shared_ptr<const config::Config> applied_;
  std::jthread thread_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_RELATIONS_THREAD_H_
