#ifndef SLOPROBE_MONITOR_DISCOVERY_CURL_TRANSPORT_H_
#define SLOPROBE_MONITOR_DISCOVERY_CURL_TRANSPORT_H_

#include <curl/curl.h>

#include <memory>
#include <string>

#include "base/time.h"
#include "monitor/discovery/transport.h"

namespace sloprobe::monitor {

// Use it on one thread at a time, but for Interrupt.
class CurlTransport final : public ApiTransport {
 public:
  CurlTransport();
  CurlTransport(const CurlTransport&) = delete;
  CurlTransport& operator=(const CurlTransport&) = delete;
  ~CurlTransport() override;

  std::unique_ptr<ApiCall> Get(const config::ClusterAccess& access,
                               const std::string& path) override;

  // Waits at most `patience` for the network, then brings every call up to date.
  void Exchange(Duration patience);
  // Ends the current or next wait. Safe on any thread.
  void Interrupt();

 private:
  CURLM* multi_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_CURL_TRANSPORT_H_
