#ifndef SLOPROBE_CONFIG_KUBECONFIG_H_
#define SLOPROBE_CONFIG_KUBECONFIG_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/secret.h"

namespace sloprobe::config {

// A program that prints credentials: the `exec` of a kubeconfig's user.
struct ExecPlugin {
  enum class Terminal { kNever, kIfAvailable, kAlways };  // Its `interactiveMode`.

  bool operator==(const ExecPlugin&) const = default;

  std::string api_version;
  std::string command;  // A path, or without a slash a name to look for in PATH.
  std::vector<std::string> args;
  std::vector<std::pair<std::string, Secret>> env;
  Terminal terminal = Terminal::kIfAvailable;
  std::string install_hint;
  Secret cluster_info;  // JSON, if the plugin is to be told of the cluster.
};

// How to reach a Kubernetes API server. It holds the contents of files, not their names, so load
// it afresh to follow a rotated token or certificate.
struct ClusterAccess {
  std::string server;  // An http or https URL with no final slash.
  std::string ca;      // PEM. Empty: the system's roots.
  std::string tls_server_name;
  bool insecure_skip_verify = false;
  Secret proxy_url;

  Secret token;
  std::string client_cert;  // PEM, as is the key.
  Secret client_key;
  // Where to get those, if the file has none. prober::ClusterCredentials runs it.
  std::optional<ExecPlugin> plugin;

  std::string home_namespace = "default";
};

// A context of a kubeconfig file, by default its current one. The error names the file and what it
// lacks.
absl::StatusOr<ClusterAccess> LoadKubeconfig(const std::string& path,
                                             std::string_view context = "");

// The same for several files, merged as kubectl does: the first to set the current context, or to
// have an entry of some name, wins. Missing files are left out, and NotFound means that all are.
absl::StatusOr<ClusterAccess> LoadKubeconfigs(std::span<const std::string> paths,
                                              std::string_view context = "");

// The files that kubectl reads: those in $KUBECONFIG, else ~/.kube/config.
std::vector<std::string> DefaultKubeconfigs();

// A token goes into a header line, so this refuses one that could end it.
absl::StatusOr<Secret> ToBearerToken(std::string_view text);

// The service account that Kubernetes gives a pod.
absl::StatusOr<ClusterAccess> LoadServiceAccount(
    const std::string& folder = "/var/run/secrets/kubernetes.io/serviceaccount");

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KUBECONFIG_H_
