#include "prober/client/cluster_credentials.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "base/environment.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::prober {
namespace {

// Many watches start together, and each would run a plugin that is of no use just now.
constexpr Duration kPluginPause = std::chrono::seconds(5);

}  // namespace

ClusterCredentials::ClusterCredentials(Options options)
    : ClusterCredentials(std::move(options), SystemClock()) {}

ClusterCredentials::ClusterCredentials(Options options, const Clock& clock)
    : options_(std::move(options)), clock_(&clock) {}

absl::StatusOr<config::ClusterAccess> ClusterCredentials::Peek() const {
  absl::StatusOr<config::ClusterAccess> access = ReadFiles();
  if (!access.ok() || !access->plugin) return access;
  if (access->plugin->terminal != config::ExecPlugin::Terminal::kAlways || HasTerminal()) {
    return access;
  }
  return Invalid("the credential plugin {} has interactiveMode: Always, but {}",
                 Quote(access->plugin->command),
                 options_.for_a_person ? "standard input is not a terminal"
                                       : "a server has no terminal to give it");
}

absl::StatusOr<config::ClusterAccess> ClusterCredentials::Load(const std::stop_token& stop) {
  absl::StatusOr<config::ClusterAccess> access = Peek();
  if (!access.ok() || !access->plugin) return access;
  const config::ExecPlugin& plugin = *access->plugin;
  if (last_run_ && (last_run_->plugin != plugin || last_run_->server != access->server)) {
    last_run_.reset();
  }
  if (!last_run_ || MustRunAgain(*last_run_)) {
    const bool interactive =
        plugin.terminal != config::ExecPlugin::Terminal::kNever && HasTerminal();
    const absl::StatusOr<ExecCredential> answer = RunExecPlugin(plugin, interactive, stop);
    if (absl::IsCancelled(answer.status())) return answer.status();
    last_run_ = {
        .plugin = plugin,
        .server = access->server,
        .answer = answer,
        .ended = clock_->Steady(),
        .stale_on_arrival = answer.ok() && answer->expires && answer->expires <= clock_->Now(),
        .follows_refusal = last_run_ && last_run_->refused};
  }
  if (!last_run_->answer.ok()) return last_run_->answer.status();
  if (last_run_->refused) {
    return absl::UnauthenticatedError(
        fmt::format("the API server answers 401 to what the credential plugin {} gives",
                    Quote(plugin.command)));
  }
  access->token = last_run_->answer->token;
  access->client_cert = last_run_->answer->client_cert;
  access->client_key = last_run_->answer->client_key;
  return access;
}

void ClusterCredentials::NoteRefused() {
  if (last_run_) last_run_->refused = true;
}

absl::StatusOr<config::ClusterAccess> ClusterCredentials::ReadFiles() const {
  if (!options_.kubeconfig.empty())
    return config::LoadKubeconfig(options_.kubeconfig, options_.context);
  absl::StatusOr<config::ClusterAccess> account = config::LoadServiceAccount();
  if ((account.ok() && options_.context.empty()) || !options_.for_a_person) return account;
  // A pod may have no account mounted.
  const bool in_pod = !EnvironmentVariable("KUBERNETES_SERVICE_HOST").empty();
  absl::StatusOr<config::ClusterAccess> own =
      config::LoadKubeconfigs(config::DefaultKubeconfigs(), options_.context);
  if (!absl::IsNotFound(own.status())) return own;
  if (in_pod && !account.ok()) return account;
  return absl::NotFoundError(
      fmt::format("{}; give --kubeconfig or set KUBECONFIG", Message(own.status())));
}

bool ClusterCredentials::HasTerminal() const {
  return options_.for_a_person && isatty(STDIN_FILENO) == 1;
}

bool ClusterCredentials::MustRunAgain(const PluginRun& run) const {
  const bool paused = clock_->Steady() - run.ended < kPluginPause;
  if (!run.answer.ok()) return !paused;
  if (run.refused) return !paused || !run.follows_refusal;
  // Our clock may be ahead of the issuer's, so the server is left to judge.
  if (run.stale_on_arrival) return !paused;
  return run.answer->expires && run.answer->expires <= clock_->Now();
}

}  // namespace sloprobe::prober
