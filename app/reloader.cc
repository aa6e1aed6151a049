#include "app/reloader.h"

#include <utility>

#include "app/load_config.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::app {

Reloader::Reloader(const Flags& flags, monitor::Monitor& monitor, monitor::RequestMonitor& requests,
                   Prepare prepare, Applied applied)
    : flags_(flags),
      monitor_(monitor),
      requests_(requests),
      prepare_(std::move(prepare)),
      applied_(std::move(applied)) {}

absl::Status Reloader::Start(const std::shared_ptr<const config::Config>& config) {
  const auto files = files_.Lock();
  files->next_check = SystemClock().Steady() + flags_.config.auto_reload_interval;
  return Apply(config, *files);
}

absl::Status Reloader::Reload() { return LoadAndApply(*files_.Lock()); }

void Reloader::Poll() {
  // A reload that is under way on another thread must not keep this one from a stop signal.
  const auto held = files_.TryLock();
  if (!held) return;
  Files& files = **held;
  if (AutoReloadIsDue(files)) LoadAndApply(files).IgnoreError();
  if (Refresh(*files.target_files)) {
    monitor_.SetTargets(config::TargetSource::kFile, files.target_files->targets(),
                        files.target_files->skipped());
  }
  if (Refresh(*files.slo_files)) requests_.Configure(monitor_.config(), files.slo_files->slos());
}

absl::Status Reloader::LoadAndApply(Files& files) {
  const auto config = LoadConfig(flags_);
  absl::Status applied = config.ok() ? Apply(*config, files) : config.status();
  if (!applied.ok()) {
    status_.Lock()->error = Trim(Message(applied));
    for (const std::string_view problem : Split(Trim(Message(applied)), '\n')) {
      Log(LogLevel::kError, "reload failed; the old configuration stays", {{"error", problem}});
    }
    return applied;
  }
  Log(LogLevel::kInfo, "configuration reloaded", {{"targets", monitor_.Targets().size()}});
  return absl::OkStatus();
}

absl::Status Reloader::Apply(const std::shared_ptr<const config::Config>& config, Files& files) {
  if (absl::Status prepared = prepare_(config); !prepared.ok()) return prepared;
  files.tried_hash = config->hash;
  files.target_files = std::make_unique<config::TargetFiles>(config, files.target_files.get());
  Refresh(*files.target_files);
  monitor_.Configure(config, files.target_files->targets(), files.target_files->skipped());
  applied_(config);
  files.slo_files = std::make_unique<config::SloFiles>(config, files.slo_files.get());
  Refresh(*files.slo_files);
  requests_.Configure(config, files.slo_files->slos());
  ReturnFreeMemory();  // The parse tree of a large file would otherwise stay resident.

  const auto status = status_.Lock();
  status->error.clear();
  status->last_success = SystemClock().Now();
  return absl::OkStatus();
}

bool Reloader::Refresh(config::TargetFiles& target_files) {
  const config::TargetFiles::Update update = target_files.Refresh();
  for (const std::string& error : update.errors) {
    Log(LogLevel::kError, "target file is invalid and keeps its last good targets",
        {{"error", error}});
  }
  for (const std::string& warning : update.warnings) Log(LogLevel::kWarn, warning);
  status_.Lock()->invalid_target_files = target_files.invalid_files();
  return update.changed;
}

bool Reloader::Refresh(config::SloFiles& slo_files) {
  const config::SloFiles::Update update = slo_files.Refresh();
  for (const std::string& error : update.errors)
    Log(LogLevel::kError, "SLO file is invalid and keeps its last good SLOs", {{"error", error}});
  for (const std::string& warning : update.warnings) Log(LogLevel::kWarn, warning);
  const auto status = status_.Lock();
  status->invalid_slo_files = slo_files.invalid_files();
  status->skipped_slos = slo_files.skipped();
  return update.changed;
}

bool Reloader::AutoReloadIsDue(Files& files) const {
  const SteadyTime now = SystemClock().Steady();
  if (!flags_.config.auto_reload || now < files.next_check) return false;
  files.next_check = now + flags_.config.auto_reload_interval;
  const absl::StatusOr<uint64_t> read = config::HashSources(ConfigSources(flags_));
  const auto hash = read.ok() ? std::optional(*read) : std::nullopt;
  return std::exchange(files.tried_hash, hash) != hash;
}

}  // namespace sloprobe::app
