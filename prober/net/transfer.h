#ifndef SLOPROBE_PROBER_NET_TRANSFER_H_
#define SLOPROBE_PROBER_NET_TRANSFER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/secret.h"
#include "prober/net/fault.h"
#include "prober/net/header_lines.h"
#include "prober/net/response_head.h"
#include "prober/net/tls_session.h"
#include "prober/prober.h"

namespace sloprobe::prober {

struct Network;

enum class HttpVersion {
  kHttp1,
  kHttp2IfOffered,  // Through ALPN.
  kHttp2Only,       // Also without TLS.
  kHttp3Only,
};

struct ProxyRoute {
  std::string scheme;
  SocketAddress address;
  Secret user;
  Secret password;
  HeaderLines connect_headers;
  std::shared_ptr<TlsSession> tls;  // For an https proxy.
};

struct TransferRequest {
  // The server's name goes only in a Host header and in `tls`, so that nothing looks it up again.
  SocketAddress server;
  std::string authority_for_proxy;  // If not empty, the proxy is asked for this, not for `server`.
  std::string method = "GET";
  std::string path_and_query;
  HeaderLines headers;                   // With Host. The transfer adds the body's framing.
  std::optional<std::string_view> body;  // Must outlive the transfer.
  bool chunked = false;                  // How to send the body.
  HttpVersion version = HttpVersion::kHttp2IfOffered;
  std::shared_ptr<TlsSession> tls;  // Makes it https.
  std::unique_ptr<ProxyRoute> proxy;
  std::string abstract_socket;  // If not empty, connect to this unix socket and not to `server`.
  bool awaits_trailers = false;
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

  // A PlainTransfer if that can carry the request, and otherwise a CurlTransfer.
  static std::unique_ptr<Transfer> Make(Network& network, TransferRequest request,
                                        Listener& listener);

  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  virtual ~Transfer() = default;

  virtual void Start() = 0;

  // Null until the whole head of the final response has arrived.
  const ResponseHead* head() const { return head_.complete() ? &head_ : nullptr; }
  const TlsSession* tls() const { return request_.tls.get(); }
  // Those of connect, tls and processing that have finished.
  PhaseTimes phases() const;
  std::optional<SteadyTime> first_byte() const { return first_byte_; }
  // What it waits for, such as "connecting".
  std::string_view Activity() const;

 protected:
  Transfer(TransferRequest request, Listener& listener);

  const TransferRequest& request() const { return request_; }
  // The connection can now carry the request.
  void NoteReady(SteadyTime when) { ready_ = when; }
  bool ready() const { return ready_.has_value(); }
  // The session that is shaking hands, or that failed. Otherwise null.
  const TlsSession* UnsettledTls() const;

  // These two return whether to read on. If not, the outcome is settled.
  bool TakeHeadLine(std::string_view line);
  bool TakeBody(std::string_view chunk);

  // Whether the head has arrived, and as much of the body as it declares.
  bool MayBeWhole() const;

  // Decides how the transfer ends, unless that is decided already.
  void Settle(std::optional<Fault> fault);
  bool settled() const { return settled_; }
  // Why a response did not arrive whole. Without a `cause`, the server closed the connection.
  Fault BrokenResponse(std::string_view cause = "") const;
  // Tells the listener, who may destroy this.
  void End() { listener_.OnEnd(std::move(fault_)); }

 private:
  const TransferRequest request_;
  Listener& listener_;
  ResponseHead head_;
  int64_t body_bytes_ = 0;
  bool settled_ = false;
  std::optional<Fault> fault_;
  const SteadyTime started_;
  std::optional<SteadyTime> ready_;
  std::optional<SteadyTime> first_byte_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_TRANSFER_H_
