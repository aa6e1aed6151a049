#ifndef SLOPROBE_MONITOR_DISCOVERY_API_CURL_TRANSPORT_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_CURL_TRANSPORT_H_

#include <memory>
#include <string>

#include "base/time.h"
#include "monitor/discovery/api/transport.h"
#include "prober/client/curl_client.h"

namespace sloprobe::monitor {

// Reaches the API server through a CurlClient. Use it on one thread at a time, but for Interrupt.
class CurlTransport final : public ApiTransport {
 public:
  std::unique_ptr<ApiCall> Get(const config::ClusterAccess& access,
                               const std::string& path) override;

  // As those of CurlClient.
  void Exchange(Duration patience) { client_.Exchange(patience); }
  void Interrupt() { client_.Interrupt(); }

 private:
  prober::CurlClient client_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_CURL_TRANSPORT_H_
