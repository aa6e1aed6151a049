#ifndef SLOPROBE_CONFIG_KUBECONFIG_H_
#define SLOPROBE_CONFIG_KUBECONFIG_H_

#include <string>

#include "absl/status/statusor.h"
#include "base/secret.h"

namespace sloprobe::config {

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

  std::string home_namespace = "default";
};

// The current context of a kubeconfig file. The error names the file and what it lacks.
absl::StatusOr<ClusterAccess> LoadKubeconfig(const std::string& path);

// The service account that Kubernetes gives a pod.
absl::StatusOr<ClusterAccess> LoadServiceAccount(
    const std::string& folder = "/var/run/secrets/kubernetes.io/serviceaccount");

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KUBECONFIG_H_
