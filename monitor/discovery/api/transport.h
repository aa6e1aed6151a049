#ifndef SLOPROBE_MONITOR_DISCOVERY_API_TRANSPORT_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_TRANSPORT_H_

#include <memory>
#include <string>

#include "config/kubeconfig.h"
#include "prober/client/http_call.h"

namespace sloprobe::monitor {

using ApiCall = prober::HttpCall;

// Carries requests to the API server. It must outlive its calls.
class ApiTransport {
 public:
  virtual ~ApiTransport() = default;

  // `path` includes the query. Never blocks, and never gives null.
  virtual std::unique_ptr<ApiCall> Get(const config::ClusterAccess& access,
                                       const std::string& path) = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_TRANSPORT_H_
