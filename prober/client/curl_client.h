#ifndef SLOPROBE_PROBER_CLIENT_CURL_CLIENT_H_
#define SLOPROBE_PROBER_CLIENT_CURL_CLIENT_H_

#include <curl/curl.h>

#include <memory>
#include <string>

#include "base/time.h"
#include "prober/client/curl_roots.h"
#include "prober/client/http_call.h"

namespace sloprobe::prober {

// The HTTP client for sloprobe's own calls, as to Kubernetes, Prometheus and peers. Unlike a probe,
// such a call is neither timed nor judged, and libcurl looks up and verifies its server. The client
// has no thread: its owner starts any number of calls, to any servers, calls Exchange in a loop,
// and reads each HttpCall in between. By default a call has a connection of its own. It is neither
// redirected nor retried. Use it on one thread at a time, but for Interrupt, and never on a probe
// loop, since it reads files. It must outlive its calls.
class CurlClient {
 public:
  CurlClient();
  CurlClient(const CurlClient&) = delete;
  CurlClient& operator=(const CurlClient&) = delete;
  ~CurlClient();

  // Never blocks, and never gives null.
  std::unique_ptr<HttpCall> Start(const ServerAccess& server, const HttpQuestion& question);
  std::unique_ptr<HttpCall> Get(const ServerAccess& server, const std::string& path) {
    return Start(server, {path});
  }

  // Waits at most `patience` for the network, then brings every call up to date.
  void Exchange(Duration patience);
  // Ends the current or next wait. Safe on any thread.
  void Interrupt();

 private:
  CurlRoots roots_;
  CURLM* multi_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_CURL_CLIENT_H_
