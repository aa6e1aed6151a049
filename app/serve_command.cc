#include "app/serve_command.h"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>

#include "app/load_config.h"
#include "app/output.h"
#include "app/service.h"
#include "app/signals.h"
#include "base/log.h"
#include "base/memory.h"
#include "config/slo_files.h"
#include "config/target_files.h"
#include "exporter/server/web_policy.h"

namespace sloprobe::app {
namespace {

// Target and SLO files are checked too, though a running server would only report a bad one.
int CheckConfig(const std::shared_ptr<const config::Config>& config, const WebFlags& web) {
  if (!web.config_file.empty()) {
    const auto policy = exporter::LoadWebPolicy(web.config_file);
    if (!policy.ok()) return Fail(policy.status());
  }
  config::TargetFiles files(config);
  config::SloFiles slo_files(config);
  bool valid = true;
  for (const auto& update : {files.Refresh(), slo_files.Refresh()}) {
    for (const std::string& warning : update.warnings) Log(LogLevel::kWarn, warning);
    for (const std::string& error : update.errors) Fail(absl::InvalidArgumentError(error));
    valid &= update.errors.empty();
  }
  if (!valid) return kExitFailure;
  std::string counts = fmt::format("Modules: {}. Targets: {}.", config->modules.size(),
                                   config->targets.size() + files.targets().size());
  if (!config->composites.empty())
    counts += fmt::format(" Composites: {}.", config->composites.size());
  if (config->prometheus) counts += fmt::format(" Request SLOs: {}.", slo_files.slos().size());
  fmt::print("The configuration is valid. {}\n", counts);
  return 0;
}

}  // namespace

int RunServe(const Flags& flags) {
  TuneAllocator();
  std::optional<ScopedLogging> logging(std::in_place, flags.log.level, flags.log.format);
  if (!flags.config.check) CatchSignals();
  const auto config = LoadConfig(flags);
  if (!config.ok()) return Fail(config.status());
  if (flags.config.check) return CheckConfig(*config, flags.web);

  Service service(flags);
  const absl::Status started = service.Start(*config);
  if (absl::IsCancelled(started)) {
    Log(LogLevel::kInfo, "stopping; the store is as it was, and the next start takes it up again");
    return 0;
  }
  if (!started.ok()) return Fail(started);
  for (Wakeup wakeup{}; (wakeup = WaitForSignal(std::chrono::seconds(1))) != Wakeup::kStop;) {
    if (wakeup == Wakeup::kReload) service.Reload();
    service.Tick();
  }
  Log(LogLevel::kInfo, "stopping");
  if (service.Stop()) return 0;
  logging.reset();
  std::_Exit(0);  // Everything is saved, and nobody is left to read the answer being worked on.
}

}  // namespace sloprobe::app
