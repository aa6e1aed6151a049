#ifndef SLOPROBE_PROBER_CLIENT_PROMETHEUS_CLIENT_H_
#define SLOPROBE_PROBER_CLIENT_PROMETHEUS_CLIENT_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/secret.h"
#include "prober/client/http_call.h"
#include "prober/client/prometheus_answer.h"

// Calls to Prometheus's HTTP API. They are for a command, which can wait; a server, which
// must be able to stop at any moment, has a PrometheusSession.
namespace sloprobe::prober {

// As the user gave them. Whoever reads them checks their form, and so can say where a mistake is.
struct PrometheusSettings {
  Secret url;  // With no query or fragment.
  std::string username;
  std::string password_file;
  std::string bearer_token_file;  // Used only without a username.
  std::string ca_file;
  std::vector<Secret> headers;  // Each is one line, "Name: value".
};

// GETs a path with its query, and blocks. An error means that there was no HTTP answer; it is
// ResourceExhausted if a smaller question might get one.
using HttpGet = std::function<absl::StatusOr<HttpAnswer>(const std::string& path)>;

// The result asks a busy server up to three times. Use it on one thread.
absl::StatusOr<HttpGet> ConnectToPrometheus(const PrometheusSettings& settings);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_PROMETHEUS_CLIENT_H_
