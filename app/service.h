#ifndef SLOPROBE_APP_SERVICE_H_
#define SLOPROBE_APP_SERVICE_H_

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "app/capacity.h"
#include "app/flags.h"
#include "app/reloader.h"
#include "base/guarded.h"
#include "exporter/blackbox/probe_service.h"
#include "exporter/fleet/fleet.h"
#include "exporter/fleet/handover.h"
#include "exporter/fleet/relations_thread.h"
#include "exporter/server/server.h"
#include "monitor/discovery/discovery.h"
#include "monitor/monitor.h"
#include "prober/engine.h"
#include "slo/series_registry.h"
#include "slo/store/store.h"

namespace sloprobe::app {

// The parts of a running server, wired together. Use it on the main thread.
class Service {
 public:
  // `flags` must outlive it.
  explicit Service(const Flags& flags);

  // Cancelled if a signal asks it to stop while the store is being migrated.
  absl::Status Start(const std::shared_ptr<const config::Config>& config);
  // The log tells the outcome.
  void Reload() { reloader_->Reload().IgnoreError(); }
  // Call every second.
  void Tick();

  // Stops serving and probing, and saves the history. False means that a long request is still
  // being worked on, and that destroying this would wait for it.
  bool Stop();

 private:
  absl::Status StartHealthPort();
  absl::Status OpenStore(const config::Config& config);
  absl::Status StartProbing(const std::shared_ptr<const config::Config>& config);
  absl::Status StartServing();
  void StopProbing();
  void WarnOfUnmatchedMaintenance();
  absl::Status Prepare(const std::shared_ptr<const config::Config>& config);
  exporter::Router MakeRoutes();
  exporter::SelfReadings ReadSelf() const;

  const Flags& flags_;
  const Capacity capacity_;
  std::atomic<bool> ready_ = false;  // Once it is true, all the parts are there.
  Guarded<std::string> page_url_;    // Known once the web port is open.
  std::weak_ptr<const config::Config> maintenance_checked_;

  // Each part uses only those above it, so they are destroyed in a safe order.
  slo::SeriesRegistry registry_;
  Guarded<std::unique_ptr<slo::Store>> store_;
  std::unique_ptr<prober::Engine> engine_;
  std::optional<monitor::Monitor> monitor_;
  std::optional<monitor::Discovery> discovery_;
  std::optional<monitor::RequestMonitor> requests_;
  std::optional<Reloader> reloader_;
  std::optional<exporter::ProbeService> on_demand_;
  std::optional<exporter::Fleet> fleet_;
  std::optional<exporter::Handover> handover_;
  std::optional<exporter::RelationsThread> relations_;
  std::unique_ptr<exporter::Server> web_;
  std::unique_ptr<exporter::Server> health_;
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_SERVICE_H_
