#ifndef SLOPROBE_PROBER_CLIENT_EXEC_PLUGIN_H_
#define SLOPROBE_PROBER_CLIENT_EXEC_PLUGIN_H_

#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "base/secret.h"
#include "base/time.h"
#include "config/kubeconfig.h"

namespace sloprobe::prober {

// A credential plugin's answer: a token, a certificate with its key, or both.
struct ExecCredential {
  Secret token;
  std::string client_cert;  // PEM, as is the key.
  Secret client_key;
  std::optional<WallTime> expires;
};

// Runs `plugin` once, by the protocol of client.authentication.k8s.io. An error quotes its standard
// error, unless it is `interactive`, but never its output.
absl::StatusOr<ExecCredential> RunExecPlugin(const config::ExecPlugin& plugin, bool interactive,
                                             const std::stop_token& stop);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_EXEC_PLUGIN_H_
