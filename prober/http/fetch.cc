#include "prober/http/fetch.h"

#include <fmt/format.h>

#include <utility>

#include "base/http_text.h"
#include "base/text.h"
#include "config/target_rules.h"

namespace sloprobe::prober::http {
namespace {

// The authority of the URL that libcurl gets, when that is not the route's address.
std::optional<std::string> AuthorityForProxy(const Request& request, const Route& route) {
  if (!route.proxy || route.pinned) return std::nullopt;
  // A proxy that forwards a request makes its Host header anew from the URL.
  const bool forwards = !request.url.secure() && route.proxy->scheme != "socks5h";
  if (forwards && IsAuthority(request.host)) return request.host;
  if (route.address) return std::nullopt;
  return request.url.Authority();
}

// Go and browsers take HTTP/2 answers that libcurl refuses, such as one with an Upgrade header.
bool MayFallBack(const Request& request) {
  return request.url.secure() && request.version == HttpVersion::kHttp2IfOffered &&
         (request.method == "GET" || request.method == "HEAD");
}

}  // namespace

std::optional<std::string> NameGivenToProxy(const Request& request, const Route& route) {
  const std::optional<std::string> authority = AuthorityForProxy(request, route);
  if (!authority) return std::nullopt;
  // As libcurl will spell it: to libcurl, 0x7f.1 is 127.0.0.1.
  const absl::StatusOr<Url> url = Url::Parse("http://" + *authority);
  return url.ok() ? url->host : *authority;
}

void Fetcher::Fetch(Request request, Route route) {
  errand_ = std::make_unique<Errand>(Errand{std::move(request), std::move(route)});
  answering_address_.reset();
  Connect();
}

void Fetcher::Clear() {
  transfer_.reset();
  dialer_.reset();
}

void Fetcher::Connect() {
  Clear();
  const Route& route = errand_->route;
  if (route.proxy) {
    context_.Log("going through the proxy {}", route.proxy->Authority());
    const config::AddressChoice choice = config::AddressChoiceOf(*context_.request().module);
    context_.ResolveHelper(route.proxy->host, choice, [this, &route](Whereabouts where) {
      Dial({std::move(where), route.proxy->port(), false, "cannot connect through the proxy at"},
           [this, &route](const IpAddress& address) {
             if (auto proxy = RouteThrough(*route.proxy, address)) Send(std::move(proxy));
           });
    });
  } else if (route.any_of) {
    const bool quic = errand_->request.version == HttpVersion::kHttp3Only;
    Dial({*route.any_of, route.port, quic, "cannot connect to"}, [this](const IpAddress& address) {
      answering_address_ = errand_->route.address = address;
      errand_->route.any_of.reset();
      Send(nullptr);
    });
  } else {
    Send(nullptr);
  }
}

void Fetcher::Dial(Dialer::Task task, Dialer::OnConnected then) {
  dialer_ = std::make_unique<Dialer>(context_, std::move(task), std::move(then),
                                     [this](Fault fault) { listener_.OnEnd(std::move(fault)); });
}

void Fetcher::Send(std::unique_ptr<ProxyRoute> proxy) {
  const auto& [request, route] = *errand_;
  TransferRequest transfer{
      .server = {route.address.value_or(IpAddress()), route.port},
      .authority_for_proxy = AuthorityForProxy(request, route).value_or(""),
      .method = request.method,
      .path_and_query = request.url.path_and_query,
      .body = request.body,
      .chunked = request.chunked,
      .version = request.version,
      .proxy = std::move(proxy),
      .likely_to_hang = context_.request().lane == Lane::kSuspect,
      .quotes_peer = !context_.request().step,
  };
  if (!IsHttpToken(request.method)) {
    context_.Misconfigured("the module's method is not a word");
    return;
  }
  if (!AddHeaders(transfer.headers)) return;
  if (request.url.secure()) {
    transfer.tls = context_.NewTlsSessionNamed(tls_, request.tls_name);
    if (!transfer.tls) return;
  }
  if (dialer_ && request.version != HttpVersion::kHttp3Only) {
    transfer.connection = {dialer_->TakeSocket(), dialer_->started()};
  }
  if (!MayFallBack(request)) errand_.reset();
  Transfer::Listener& listener = *this;
  transfer_ = std::make_unique<Transfer>(context_.network().curl, context_.stopwatch(),
                                         std::move(transfer), listener);
  transfer_->Start();
}

void Fetcher::OnEnd(std::optional<Fault> fault) {
  if (!fault || !errand_ || !transfer_->refused_http2_head()) {
    listener_.OnEnd(std::move(fault));
    return;
  }
  context_.Log("asking again over HTTP/1.1, since the HTTP/2 answer was malformed: {}",
               fault->message);
  fell_back_ = true;
  errand_->request.version = HttpVersion::kHttp1;
  Connect();
}

bool Fetcher::AddHeaders(HeaderLines& lines) {
  const Request& request = errand_->request;
  if (!AddHeader(lines, "Host", request.host)) return false;
  bool has_agent = false;
  bool closes = false;
  for (const Field& field : request.fields) {
    const bool is_agent = EqualsIgnoreCase(field.name, "User-Agent");
    has_agent |= is_agent;
    closes |= EqualsIgnoreCase(field.name, "Connection") && EqualsIgnoreCase(field.value, "close");
    if (is_agent && field.value.empty()) continue;
    if (!AddHeader(lines, field.name, field.value)) return false;
  }
  if (!has_agent) AddHeader(lines, "User-Agent", UserAgent());
  if (!closes) AddHeader(lines, "Connection", "close");
  return true;
}

std::unique_ptr<ProxyRoute> Fetcher::RouteThrough(const Url& proxy, const IpAddress& address) {
  auto route = std::make_unique<ProxyRoute>();
  route->scheme = proxy.scheme;
  route->address = {address, proxy.port()};
  if (proxy.credentials) {
    route->user = proxy.credentials->user;
    route->password = proxy.credentials->password;
  }
  for (const config::Header& header : proxy_.connect_headers) {
    const std::optional<std::string> value = context_.Read(header.value);
    if (!value || !AddHeader(route->connect_headers, header.name, *value)) return nullptr;
  }
  if (proxy.secure()) {
    route->tls = context_.NewTlsSessionNamed(tls_, proxy.host);
    if (!route->tls) return nullptr;
  }
  return route;
}

bool Fetcher::AddHeader(HeaderLines& lines, std::string_view name, std::string_view value) {
  if (lines.Add(name, value)) return true;
  context_.Misconfigured(
      fmt::format("the {} header has a character that HTTP forbids", Quote(name)));
  return false;
}

}  // namespace sloprobe::prober::http
