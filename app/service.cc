#include "app/service.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <functional>
#include <future>
#include <utility>
#include <vector>

#include "app/check_route.h"
#include "app/page_url.h"
#include "app/signals.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/status.h"
#include "base/version.h"
#include "config/request_rules.h"
#include "exporter/blackbox/routes.h"
#include "exporter/fleet/fleet_copies.h"
#include "exporter/fleet/fleet_route.h"
#include "exporter/maintenance/routes.h"
#include "exporter/metrics/routes.h"
#include "exporter/report/routes.h"
#include "exporter/status/status_routes.h"

namespace sloprobe::app {
namespace {

// A loop that is stuck must not keep the history from being saved.
constexpr auto kLoopStopPatience = std::chrono::seconds(1);

// Moves a value into `part`, or gives the error.
template <typename Part>
absl::Status Install(absl::StatusOr<Part> started, Part& part) {
  if (!started.ok()) return started.status();
  part = *std::move(started);
  return absl::OkStatus();
}

uint64_t ShardHash(const Flags& flags) {
  return StableHash(fmt::format("{}/{} {}", flags.shard.index, flags.shard.count,
                                fmt::join(flags.config.targets, " ")),
                    0);
}

}  // namespace

Service::Service(const Flags& flags)
    : flags_(flags), capacity_(PlanCapacity(ClaimAllowance(), flags.probe)) {}

absl::Status Service::Start(const std::shared_ptr<const config::Config>& config) {
  absl::Status status = StartHealthPort();
  if (status.ok()) status = OpenStore(*config);
  if (status.ok()) status = StartProbing(config);
  if (status.ok()) status = StartServing();
  if (!status.ok()) return status;
  (*store_.Lock())->Start();
  fleet_->Start();
  handover_.emplace(registry_, *monitor_, *fleet_, SystemClock());
  ready_ = true;
  Log(LogLevel::kInfo, "sloprobe is ready",
      {{"version", Version()},
       {"address", fmt::to_string(fmt::join(web_->addresses(), ","))},
       {"targets", monitor_->Targets().size()},
       {"probe_threads", capacity_.probe_threads},
       {"max_in_flight", capacity_.max_in_flight[0]}});
  return status;
}

void Service::Tick() {
  reloader_->Poll();
  monitor_->DropIdleAdoptions();
  WarnOfUnmatchedMaintenance();
}

// Whether a name is a discovered target's can be told only once the API has answered. An adopted
// target can turn up at any time.
void Service::WarnOfUnmatchedMaintenance() {
  const std::shared_ptr<const config::Config> config = monitor_->config();
  const std::optional<monitor::DiscoveryHealth> discovery = discovery_->health();
  if (maintenance_checked_.lock() == config || !config->on_demand.adopt.empty() || !discovery ||
      !discovery->knows_all_targets()) {
    return;
  }
  maintenance_checked_ = config;
  const config::RequestSloList slos = requests_->slos();
  for (const std::string& name : monitor_->UnmatchedMaintenance()) {
    if (config::FindRequestSlo(slos, name)) continue;
    Log(LogLevel::kWarn, "a maintenance window names no target", {{"target", RedactUrl(name)}});
  }
}

bool Service::Stop() {
  health_.reset();
  fleet_->Stop();
  const bool idle = web_->Stop();
  StopProbing();
  relations_->Stop();
  requests_->Stop();
  handover_.reset();
  store_.Lock()->reset();
  return idle;
}

absl::Status Service::OpenStore(const config::Config& config) {
  const slo::StoreOptions options{.folder = flags_.storage.path,
                                  .folder_was_given = flags_.storage.path_given,
                                  .needed_now = !config.targets.empty() ||
                                                !config.target_files.empty() || config.kubernetes ||
                                                config.prometheus,
                                  .retention = flags_.storage.retention,
                                  .stop_requested = StopRequested};
  return Install(slo::Store::Open(options, registry_, SystemClock()), *store_.Lock());
}

absl::Status Service::StartProbing(const std::shared_ptr<const config::Config>& config) {
  absl::Status started = Install(
      prober::Engine::Start({capacity_.probe_threads, capacity_.max_in_flight, config->dns}),
      engine_);
  if (!started.ok()) return started;

  std::vector<monitor::ProbeThread> threads(engine_->size());
  for (size_t i = 0; i < threads.size(); ++i) threads[i] = {&engine_->loop(i), &engine_->prober(i)};
  const monitor::Shard shard = {static_cast<size_t>(flags_.shard.index),
                                static_cast<size_t>(flags_.shard.count)};
  monitor_.emplace(threads, registry_, SystemClock(), shard);
  fleet_.emplace(registry_, shard, SystemClock(), [this] { return ReadSelf(); });
  on_demand_.emplace(
      *monitor_, threads, SystemClock(),
      exporter::ProbeService::Options{flags_.probe.timeout_offset, flags_.probe.history_limit,
                                      flags_.log.prober});
  discovery_.emplace(prober::ClusterCredentials::Options{flags_.kubeconfig},
                     std::bind_front(&monitor::Monitor::Update, &*monitor_));
  requests_.emplace(registry_, SystemClock(), shard);
  reloader_.emplace(
      flags_, *monitor_, *requests_, [this](const auto& next) { return Prepare(next); },
      [this](const auto& next) { relations_->Configure(next); });
  relations_.emplace(registry_, *fleet_, SystemClock());
  return reloader_->Start(config);
}

absl::Status Service::StartServing() {
  const WebFlags& web = flags_.web;
  // Held throughout, so that the very first scrape has it.
  const auto page_url = page_url_.Lock();
  absl::Status started =
      Install(exporter::Server::Start({.listen_addresses = web.listen_addresses,
                                       .systemd_socket = web.systemd_socket,
                                       .external_url = web.external_url,
                                       .route_prefix = web.route_prefix.value_or(""),
                                       .web_config_file = web.config_file,
                                       .max_connections = capacity_.web_connections},
                                      MakeRoutes()),
              web_);
  if (started.ok())
    *page_url = PageUrl(web, HostName(), web_->addresses().front(), web_->serves_tls());
  return started;
}

// It opens before all else, so that the kubelet sits out a long migration.
absl::Status Service::StartHealthPort() {
  const WebFlags& web = flags_.web;
  if (web.health_address.empty()) return absl::OkStatus();
  exporter::Router routes;
  exporter::AddHealthRoutes(
      routes, [this] { return ready_ && (engine_->Stuck() || web_->Stuck()); },
      [this] {
        return ready_ ? fleet_->readiness() : absl::UnavailableError("History is being loaded");
      });
  return Install(exporter::Server::Start({.listen_addresses = {web.health_address},
                                          .max_connections = capacity_.health_connections},
                                         std::move(routes)),
                 health_);
}

void Service::StopProbing() {
  monitor_->StopProbing();
  const SteadyTime deadline = SystemClock().Steady() + kLoopStopPatience;
  for (size_t i = 0; i < engine_->size(); ++i) {
    // A loop runs its tasks in order, so this one comes after the stop.
    const auto stopped = std::make_shared<std::promise<void>>();
    const std::future<void> done = stopped->get_future();
    engine_->loop(i).Post([stopped] { stopped->set_value(); });
    done.wait_until(deadline);
  }
}

absl::Status Service::Prepare(const std::shared_ptr<const config::Config>& config) {
  if (flags_.shard.retiring && !config->peers)
    return Invalid("--shard.retiring needs `peers`, who take this shard's history");
  if (absl::Status followed = discovery_->Configure(config); !followed.ok()) return followed;
  // Before the monitor has the configuration, lest a probe take a Service for a plain name.
  monitor_->SetCluster(discovery_->view());
  engine_->SetDns(config->dns);
  fleet_->Configure(config->peers);
  registry_.NoteMaintenance(config->maintenance, SystemClock().Now());
  return absl::OkStatus();
}

exporter::Router Service::MakeRoutes() {
  exporter::Router routes;
  exporter::AddHealthRoutes(
      routes, [this] { return engine_->Stuck(); }, [this] { return fleet_->readiness(); });
  exporter::AddMetricsRoute(routes, registry_.directory(), *monitor_, SystemClock(),
                            [this] { return ReadSelf(); });
  const exporter::HistoryParts histories = {registry_, *monitor_, *fleet_};
  exporter::AddReportRoutes(routes, histories, SystemClock());
  exporter::AddBlackboxRoutes(routes, *on_demand_, *monitor_,
                              [this] { return reloader_->Reload(); });
  const bool writable = flags_.web.maintenance_api;
  exporter::AddStatusRoutes(
      routes,
      {{registry_, *monitor_, SystemClock()}, *fleet_, [this] { return ReadSelf(); }, writable});
  exporter::AddMaintenanceRoutes(routes, {registry_, *monitor_, *fleet_, SystemClock(), writable});
  AddCheckRoutes(routes,
                 {*engine_, registry_.directory(), *monitor_, *discovery_, *fleet_, *requests_});
  fleet_->AddRoutes(routes);
  exporter::AddCopyRoutes(routes, histories);
  exporter::AddFleetRoute(routes, *fleet_, SystemClock());
  return routes;
}

exporter::SelfReadings Service::ReadSelf() const {
  exporter::SelfReadings readings{.page_url = page_url_.Copy(),
                                  .grafana_url = flags_.web.grafana_url,
                                  .shard = fleet_->shard(),
                                  .shard_hash = ShardHash(flags_),
                                  .reload = reloader_->status(),
                                  .on_demand_requests = on_demand_->requests(),
                                  .unknown_modules = on_demand_->unknown_modules(),
                                  .discovery = discovery_->health(),
                                  .fleet = fleet_->readings(),
                                  .declared_windows = registry_.declarations()->size()};
  for (size_t lane = 0; lane < readings.in_flight.size(); ++lane) {
    readings.in_flight[lane] = engine_->InFlight(static_cast<prober::Lane>(lane));
  }
  if (monitor_->config()->prometheus) readings.prometheus = requests_->health();
  if (const auto store = store_.Lock(); *store) readings.store = (*store)->health();
  return readings;
}

}  // namespace sloprobe::app
