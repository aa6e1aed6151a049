#include "app/reloader.h"

#include <utility>

#include "app/load_config.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::app {

Reloader::Reloader(const Flags& flags, monitor::Monitor& monitor, Prepare prepare)
    : flags_(flags), monitor_(monitor), prepare_(std::move(prepare)) {}

absl::Status Reloader::Start(const std::shared_ptr<const config::Config>& config) {
  const std::scoped_lock lock(mutex_);
  next_check_ = SystemClock().Steady() + flags_.config.auto_reload_interval;
  return Apply(config);
}

absl::Status Reloader::Reload() {
  const std::scoped_lock lock(mutex_);
  return ReloadLocked();
}

void Reloader::Poll() {
  // A reload that is under way on another thread must not keep this one from a stop signal.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  if (AutoReloadIsDue()) ReloadLocked().IgnoreError();
  if (RefreshTargetFiles()) {
    monitor_.SetTargets(config::TargetSource::kFile, target_files_->targets(),
                        target_files_->skipped());
  }
}

absl::Status Reloader::ReloadLocked() {
  const auto config = LoadConfig(flags_);
  absl::Status applied = config.ok() ? Apply(*config) : config.status();
  if (!applied.ok()) {
    status_.Lock()->succeeded = false;
    for (const std::string_view problem : Split(Trim(Message(applied)), '\n')) {
      Log(LogLevel::kError, "reload failed; the old configuration stays", {{"error", problem}});
    }
    return applied;
  }
  Log(LogLevel::kInfo, "configuration reloaded", {{"targets", monitor_.Targets().size()}});
  return absl::OkStatus();
}

absl::Status Reloader::Apply(const std::shared_ptr<const config::Config>& config) {
  if (absl::Status prepared = prepare_(config); !prepared.ok()) return prepared;
  tried_hash_ = config->hash;
  target_files_ = std::make_unique<config::TargetFiles>(config, target_files_.get());
  RefreshTargetFiles();
  monitor_.Configure(config, target_files_->targets(), target_files_->skipped());
  ReturnFreeMemory();  // The parse tree of a large file would otherwise stay resident.

  const auto status = status_.Lock();
  status->succeeded = true;
  status->last_success = SystemClock().Now();
  return absl::OkStatus();
}

bool Reloader::RefreshTargetFiles() {
  const config::TargetFiles::Update update = target_files_->Refresh();
  for (const std::string& error : update.errors) {
    Log(LogLevel::kError, "target file is invalid and keeps its last good targets",
        {{"error", error}});
  }
  for (const std::string& warning : update.warnings) Log(LogLevel::kWarn, warning);
  status_.Lock()->invalid_target_files = target_files_->invalid_files();
  return update.changed;
}

bool Reloader::AutoReloadIsDue() {
  const SteadyTime now = SystemClock().Steady();
  if (!flags_.config.auto_reload || now < next_check_) return false;
  next_check_ = now + flags_.config.auto_reload_interval;
  const absl::StatusOr<uint64_t> read = config::HashSources(ConfigSources(flags_));
  const auto hash = read.ok() ? std::optional(*read) : std::nullopt;
  return std::exchange(tried_hash_, hash) != hash;
}

}  // namespace sloprobe::app
