#ifndef SLOPROBE_APP_IMPORT_PROMETHEUS_CLIENT_H_
#define SLOPROBE_APP_IMPORT_PROMETHEUS_CLIENT_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "app/flags.h"

namespace sloprobe::app {

struct HttpAnswer {
  int status = 0;
  std::string body;
};

// GETs a path with its query, and blocks. An error means that there was no HTTP answer; it is
// ResourceExhausted if a smaller question might get one.
using HttpGet = std::function<absl::StatusOr<HttpAnswer>(const std::string& path)>;

// Reads the files of credentials. The result keeps its connection; use it on one thread.
absl::StatusOr<HttpGet> ConnectToPrometheus(const PrometheusFlags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_PROMETHEUS_CLIENT_H_
