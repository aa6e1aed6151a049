#ifndef SLOPROBE_PROBER_HTTP_FETCH_H_
#define SLOPROBE_PROBER_HTTP_FETCH_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/client.h"
#include "prober/context.h"
#include "prober/http/request.h"
#include "prober/net/transfer.h"

namespace sloprobe::prober::http {

// How a request gets to its server.
struct Route {
  std::optional<IpAddress> address;  // Absent when the proxy resolves the name.
  uint16_t port = 0;
  bool pinned = false;  // Even a proxy must use `address`.
  std::optional<Url> proxy;
};

// The host that a proxy is asked for by name, and so resolves itself. Otherwise absent.
std::optional<std::string> NameGivenToProxy(const Request& request, const Route& route);

// Sends one request after another for a probe, each on a new connection. Destroying it cancels the
// one in flight.
class Fetcher {
 public:
  // All four must outlive it.
  Fetcher(ProbeContext& context, const config::TlsConfig& tls, const config::Proxy& proxy,
          Transfer::Listener& listener)
      : context_(context), tls_(tls), proxy_(proxy), listener_(listener) {}

  // Either the listener hears the end of it, or the probe ends before anything is sent.
  void Fetch(Request request, Route route);
  // Null before a transfer starts, and after Clear.
  const Transfer* transfer() const { return transfer_.get(); }
  void Clear() { transfer_.reset(); }

 private:
  void Send(const Request& request, const Route& route, std::unique_ptr<ProxyRoute> proxy);
  // Null if the probe has ended.
  std::unique_ptr<ProxyRoute> RouteThrough(const Url& proxy, const IpAddress& address);
  // False if the probe has ended.
  bool AddHeader(HeaderLines& lines, std::string_view name, std::string_view value);

  ProbeContext& context_;
  const config::TlsConfig& tls_;
  const config::Proxy& proxy_;
  Transfer::Listener& listener_;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_FETCH_H_
