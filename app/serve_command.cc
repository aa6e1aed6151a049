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
#include "config/target_files.h"
#include "exporter/server/web_policy.h"

namespace sloprobe::app {
namespace {

// Target files are checked too, though a running server would only report a bad one.
int CheckConfig(const std::shared_ptr<const config::Config>& config, const WebFlags& web) {
  if (!web.config_file.empty()) {
    const auto policy = exporter::LoadWebPolicy(web.config_file);
    if (!policy.ok()) return Fail(policy.status());
  }
  config::TargetFiles files(config);
  const config::TargetFiles::Update update = files.Refresh();
  for (const std::string& warning : update.warnings) Log(LogLevel::kWarn, warning);
  for (const std::string& error : update.errors) Fail(absl::InvalidArgumentError(error));
  if (!update.errors.empty()) return kExitFailure;
  fmt::print(
      "The configuration is valid. Modules: {}. Targets: {}.{}\n", config->modules.size(),
      config->targets.size() + files.targets().size(),
      config->composites.empty() ? "" : fmt::format(" Composites: {}.", config->composites.size()));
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
