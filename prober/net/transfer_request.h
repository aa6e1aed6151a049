#ifndef SLOPROBE_PROBER_NET_TRANSFER_REQUEST_H_
#define SLOPROBE_PROBER_NET_TRANSFER_REQUEST_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/secret.h"
#include "prober/net/header_lines.h"
#include "prober/net/tls_session.h"
#include "prober/prober.h"

namespace sloprobe::prober {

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

// A TCP connection that is made already. The Transfer closes it.
struct Connection {
  int socket = -1;
  SteadyTime dialled;
};

// What one Transfer sends, and where.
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
  std::optional<Connection> connection;  // To the proxy, if there is one.
  std::string abstract_socket;  // If not empty, connect to this unix socket and not to `server`.
  bool awaits_trailers = false;
  bool likely_to_hang = false;
  bool quotes_peer = true;  // Whether an error may repeat what the server sent.
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_TRANSFER_REQUEST_H_
