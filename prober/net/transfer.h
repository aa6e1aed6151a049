#ifndef SLOPROBE_PROBER_NET_TRANSFER_H_
#define SLOPROBE_PROBER_NET_TRANSFER_H_

#include <curl/curl.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/secret.h"
#include "prober/net/curl_multi.h"
#include "prober/net/fault.h"
#include "prober/net/header_lines.h"
#include "prober/net/response_head.h"
#include "prober/net/tls_session.h"
#include "prober/result.h"

namespace sloprobe::prober {

enum class HttpVersion {
  kHttp1,
  kHttp2IfOffered,  // Through ALPN.
  kHttp2Only,       // Also without TLS.
  kHttp3Only,
};

struct ProxyRoute {
  std::string url;  // Its host is an IP address.
  Secret user;
  Secret password;
  HeaderLines connect_headers;
  std::shared_ptr<TlsSession> tls;  // For an https proxy.
};

struct TransferRequest {
  // http or https. Unless there is a proxy, its host must be an IP address, since libcurl would
  // look a name up on a thread. The name goes in a Host header and in `tls`.
  std::string url;
  std::string method = "GET";
  // Of its own, libcurl adds only Content-Length, and Host if there is none.
  HeaderLines headers;
  std::optional<std::string_view> body;  // Must outlive the transfer.
  HttpVersion version = HttpVersion::kHttp2IfOffered;
  std::shared_ptr<TlsSession> tls;  // Needed for https.
  std::unique_ptr<ProxyRoute> proxy;
  std::string abstract_socket;  // If not empty, connect to this unix socket and not to the host.
  bool likely_to_hang = false;
};

// One HTTP request and its response, on a new connection. It follows no redirect, decodes nothing
// and has no timeout. Destroying it cancels it. For its loop's thread.
class Transfer {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;

    // These two return whether to read on, and must not destroy the transfer.
    virtual bool OnHead(const ResponseHead& head) = 0;
    virtual bool OnBody(std::string_view chunk) = 0;
    // Has no fault if the response was whole or the listener stopped it. It may destroy the
    // transfer, and may run inside Start.
    virtual void OnEnd(std::optional<Fault> fault) = 0;
  };

  Transfer(CurlMulti& multi, TransferRequest request, Listener& listener);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  void Start();

  // Null until the whole head of the final response has arrived.
  const ResponseHead* head() const { return head_complete_ ? &head_ : nullptr; }
  const TlsSession* tls() const { return request_.tls.get(); }
  // Those of connect, tls and processing that have finished.
  PhaseTimes phases() const;
  std::optional<SteadyTime> first_byte() const { return first_byte_; }
  // What it waits for, such as "connecting".
  std::string_view Activity() const;

 private:
  friend class CurlMulti;

  static CURL* NewHandle();
  static curl_socket_t OnOpenSocket(void* self, curlsocktype purpose, curl_sockaddr* address);
  static CURLcode OnTlsContext(CURL* easy, void* context, void* self);
  static int OnConnected(void* self, char* peer, char* local, int peer_port, int local_port);
  static size_t OnHeaderLine(char* data, size_t size, size_t count, void* self);
  static size_t OnData(char* data, size_t size, size_t count, void* self);

  bool SetOptions();
  bool SetProxyOptions();
  bool TakeHeaderLine(std::string_view line);
  // Ends the transfer as our fault, once libcurl has returned.
  void Abandon(std::string message);
  void End(CURLcode code);
  Fault Explain(CURLcode code) const;
  // The session that is shaking hands, or that failed. Otherwise null.
  const TlsSession* UnsettledTls() const;

  CurlMulti& multi_;
  TransferRequest request_;
  Listener& listener_;
  CURL* easy_ = nullptr;

  ResponseHead head_;
  size_t head_bytes_ = 0;
  bool head_complete_ = false;
  bool stopped_by_listener_ = false;
  bool large_buffer_ = false;
  bool socket_opened_ = false;
  bool proxy_tls_attached_ = false;
  std::optional<Fault> fault_;  // Found in a callback, where libcurl takes only a code.
  std::unique_ptr<Timer> abandonment_;
  SteadyTime started_;
  std::optional<SteadyTime> ready_;
  std::optional<SteadyTime> first_byte_;
  std::array<char, CURL_ERROR_SIZE> curl_error_{};
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_TRANSFER_H_
