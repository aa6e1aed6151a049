#ifndef SLOPROBE_MONITOR_DISCOVERY_TRANSPORT_H_
#define SLOPROBE_MONITOR_DISCOVERY_TRANSPORT_H_

#include <memory>
#include <string>

#include "base/time.h"
#include "config/kubeconfig.h"

namespace sloprobe::monitor {

// One GET, as far as it has come. Destroying it cancels it.
struct ApiCall {
  virtual ~ApiCall() = default;

  int status = 0;    // Zero until the headers have arrived.
  std::string body;  // The reader may remove what it has read.
  Duration retry_after{};
  bool finished = false;
  std::string error;  // Why the connection failed, if it did.
};

// Carries requests to the API server. It must outlive its calls.
class ApiTransport {
 public:
  virtual ~ApiTransport() = default;

  // `path` includes the query. Never blocks, and never gives null.
  virtual std::unique_ptr<ApiCall> Get(const config::ClusterAccess& access,
                                       const std::string& path) = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_TRANSPORT_H_
