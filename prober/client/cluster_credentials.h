#ifndef SLOPROBE_PROBER_CLIENT_CLUSTER_CREDENTIALS_H_
#define SLOPROBE_PROBER_CLIENT_CLUSTER_CREDENTIALS_H_

#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "base/clock.h"
#include "base/time.h"
#include "config/kubeconfig.h"
#include "prober/client/exec_plugin.h"

namespace sloprobe::prober {

// Finds a Kubernetes API server and what to show it. The files are read at each call, so a rotated
// token is followed. A credential plugin is slow, so its answer is kept until it expires or is
// refused, and its failure for a few seconds. Use it on one thread at a time.
class ClusterCredentials {
 public:
  struct Options {
    std::string kubeconfig;  // Empty: the pod's service account.
    // Outside a pod an empty `kubeconfig` is then kubectl's, and a plugin may use the terminal.
    bool for_a_person = false;
    std::string context;  // Empty: the kubeconfig's current one.
  };

  explicit ClusterCredentials(Options options);
  ClusterCredentials(Options options, const Clock& clock);

  // Runs no plugin, and so lacks what one would give.
  absl::StatusOr<config::ClusterAccess> Peek() const;
  // For each request. It may wait for a plugin, but gives Cancelled soon after `stop` is requested.
  absl::StatusOr<config::ClusterAccess> Load(const std::stop_token& stop);
  // The server answered 401, so the plugin's last answer is not to be used again.
  void NoteRefused();

 private:
  struct PluginRun {
    config::ExecPlugin plugin;
    std::string server;
    absl::StatusOr<ExecCredential> answer;
    SteadyTime ended;
    bool stale_on_arrival = false;
    bool follows_refusal = false;
    bool refused = false;
  };

  absl::StatusOr<config::ClusterAccess> ReadFiles() const;
  bool HasTerminal() const;
  bool MustRunAgain(const PluginRun& run) const;

  Options options_;
  const Clock* clock_;
  std::optional<PluginRun> last_run_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_CLUSTER_CREDENTIALS_H_
