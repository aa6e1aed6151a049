#include "app/history_access.h"

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "app/configured_targets.h"
#include "app/remote_server.h"
#include "base/clock.h"
#include "base/log.h"
#include "slo/maintenance.h"
#include "slo/store/offline.h"

namespace sloprobe::app {
namespace {

slo::DerivedCopies::Options DerivationOptions(const Flags& flags) {
  return {.quorum = slo::ParseQuorum(flags.report.quorum).value_or(slo::Quorum::kAny),
          .now = SystemClock().Now()};
}

absl::Status ReadServers(const Flags& flags, const HistoryWork& work) {
  slo::JoinedCopies servers;
  for (const std::string& url : flags.server.urls) {
    absl::StatusOr<std::unique_ptr<RemoteServer>> server = RemoteServer::Open(url, flags.server);
    if (!server.ok()) return server.status();
    servers.Add(std::make_unique<ServerCopies>(*std::move(server), flags.server.urls.size() > 1));
  }
  slo::DerivedCopies copies(servers, {}, DerivationOptions(flags));
  Histories histories = {copies};
  return work(histories);
}

struct OpenStore {
  std::string origin;
  const slo::SeriesRegistry* registry = nullptr;
};

absl::Status WorkOnStores(const std::vector<OpenStore>& open, const ConfiguredTargets& configured,
                          const Flags& flags, const HistoryWork& work) {
  slo::JoinedCopies stores;
  slo::Catalog noted;
  slo::DerivedCopies::Options options = DerivationOptions(flags);
  for (const auto& [origin, registry] : open) {
    stores.Add(std::make_unique<slo::RegistryCopies>(*registry, origin));
    noted.Add({.configured = registry->noted_maintenance()});
    if (std::max(registry->shard_count(), configured.shard.count) > open.size())
      options.unread = {{"the stores of the other shards"}, false};
  }
  slo::DerivedCopies copies(stores, configured.rulebook, std::move(options));
  Histories histories = {copies, configured.rulebook, std::move(noted.configured)};
  return work(histories);
}

// A store is open only during a call, so each opens the next.
absl::Status ViewStores(std::span<const std::string> folders, const ConfiguredTargets& configured,
                        const std::vector<OpenStore>& open, const Flags& flags,
                        const HistoryWork& work) {
  if (folders.empty()) return WorkOnStores(open, configured, flags, work);
  return slo::ViewStore(folders.front(), [&](slo::SeriesRegistry& registry) {
    configured.ApplyRenames(registry);
    std::vector<OpenStore> more = open;
    std::error_code error;
    more.push_back({std::filesystem::canonical(folders.front(), error), &registry});
    return ViewStores(folders.subspan(1), configured, more, flags, work);
  });
}

}  // namespace

// The usual cause is a command that was not given the server's configuration.
void Histories::WarnOfLostMaintenance(slo::TimeRange range) const {
  if (stored_maintenance.empty()) return;
  for (const slo::MaintenanceWindow& window :
       slo::Withdrawn(stored_maintenance, *rulebook.defaults.maintenance, range)) {
    Log(LogLevel::kWarn,
        "the server has a maintenance window that this configuration lacks, so its time counts "
        "here; give the server's --config.file",
        {{"reason", window.reason}});
  }
}

absl::Status ReadHistories(const Flags& flags, const HistoryWork& work) {
  if (!flags.server.urls.empty()) return ReadServers(flags, work);
  absl::StatusOr<ConfiguredTargets> configured = LoadConfiguredTargets(flags);
  if (!configured.ok()) return configured.status();
  slo::Rulebook& rulebook = configured->rulebook;
  // The status page judges by the stored rules too.
  if (flags.report.objective_typed && !flags.span.window)
    rulebook.objective = rulebook.defaults.policy->objective;
  const std::vector<std::string>& stores = flags.report.stores;
  return ViewStores(stores.empty() ? std::span(&flags.storage.path, 1) : std::span(stores),
                    *configured, {}, flags, work);
}

absl::StatusOr<LabelFilter> LabelsAskedFor(const Flags& flags) {
  LabelFilter filter;
  for (const std::string& label : flags.selection.labels) {
    if (absl::Status added = filter.Add(label); !added.ok()) return added;
  }
  return filter;
}

}  // namespace sloprobe::app
