#include "prober/net/curl_transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/text.h"
#include "prober/net/sockets.h"

namespace sloprobe::prober {
namespace {

// A large buffer reads a body in few turns of the loop, but each probe that hangs holds its own.
constexpr long kLargeReceiveBytes = 32 << 10;
constexpr long kSmallReceiveBytes = 2 << 10;
constexpr long kSendBytes = 16 << 10;  // The least that libcurl takes.
// The runner owns the deadline, which may be beyond libcurl's 5 minutes.
constexpr long kConnectTimeoutSeconds = 24L * 3600;

long CurlVersion(HttpVersion version) {
  switch (version) {
    case HttpVersion::kHttp1:
      return CURL_HTTP_VERSION_1_1;
    case HttpVersion::kHttp2IfOffered:
      return CURL_HTTP_VERSION_2TLS;
    case HttpVersion::kHttp2Only:
      return CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE;
    case HttpVersion::kHttp3Only:
      return CURL_HTTP_VERSION_3ONLY;
  }
  return CURL_HTTP_VERSION_NONE;
}

std::string AuthorityOf(const SocketAddress& peer) { return peer.address.WithPort(peer.port); }

std::string UrlOf(const TransferRequest& request) {
  const std::string& named = request.authority_for_proxy;
  return fmt::format("{}://{}{}", request.tls ? "https" : "http",
                     named.empty() ? AuthorityOf(request.server) : named, request.path_and_query);
}

// libcurl passes on OpenSSL's "error:0A00010B:SSL routines::wrong version number".
std::string HandshakeError(std::string_view detail) {
  if (const size_t end = detail.find("routines::"); end != std::string_view::npos) {
    detail.remove_prefix(detail.find("::", end) + 2);
  }
  if (detail == "wrong version number") detail = "the server does not speak TLS on this port";
  return fmt::format("the TLS handshake failed: {}", detail);
}

// Sets options in turn, and remembers whether all were taken.
class OptionSetter {
 public:
  explicit OptionSetter(CURL* easy) : easy_(easy) {}

  template <typename Value>
  void operator()(CURLoption option, Value value) {
    ok_ = curl_easy_setopt(easy_, option, value) == CURLE_OK && ok_;
  }
  bool ok() const { return ok_; }

 private:
  CURL* easy_;
  bool ok_ = true;
};

}  // namespace

CurlTransfer::CurlTransfer(CurlMulti& multi, TransferRequest request, Listener& listener)
    : Transfer(std::move(request), listener), multi_(multi) {}

CurlTransfer::~CurlTransfer() {
  if (large_buffer_) multi_.ReturnLargeBuffer();
  multi_.Destroy(easy_);
}

// No handle is used twice. On one that is, libcurl 7.88 joins a folded first header to the last
// header of the response before, which it has freed: any server could corrupt the heap.
void CurlTransfer::Start() {
  easy_ = curl_easy_init();
  if (easy_ == nullptr || !SetFixedOptions() || !SetRequestOptions() || !multi_.Add(easy_)) {
    Settle(Fault::Ours("libcurl lacks the memory or a feature for this request"));
    End();
  }
}

bool CurlTransfer::SetFixedOptions() {
  OptionSetter set(easy_);
  // Each of libcurl's defaults here would let a probe pass that should fail.
  set(CURLOPT_FRESH_CONNECT, 1L);
  set(CURLOPT_FORBID_REUSE, 1L);
  set(CURLOPT_SSL_SESSIONID_CACHE, 0L);
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  // TlsSession verifies the chain and the name, inside the handshake. OnConnected makes sure of it.
  set(CURLOPT_SSL_VERIFYPEER, 0L);
  set(CURLOPT_SSL_VERIFYHOST, 0L);
  set(CURLOPT_CAINFO, nullptr);
  set(CURLOPT_CAPATH, nullptr);
  set(CURLOPT_CA_CACHE_TIMEOUT, 0L);

  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_DNS_CACHE_TIMEOUT, 0L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectTimeoutSeconds);

  set(CURLOPT_UPLOAD_BUFFERSIZE, kSendBytes);
  set(CURLOPT_OPENSOCKETFUNCTION, OnOpenSocket);
  set(CURLOPT_SSL_CTX_FUNCTION, OnTlsContext);
  set(CURLOPT_PREREQFUNCTION, OnConnected);
  set(CURLOPT_HEADERFUNCTION, OnHeaderLine);
  set(CURLOPT_WRITEFUNCTION, OnData);
  for (const CURLoption option : {CURLOPT_PRIVATE, CURLOPT_OPENSOCKETDATA, CURLOPT_SSL_CTX_DATA,
                                  CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
    set(option, this);
  }
  set(CURLOPT_ERRORBUFFER, curl_error_.data());
  return set.ok();
}

CurlTransfer::HeaderList CurlTransfer::ListHeaders(const HeaderLines& lines,
                                                   std::vector<std::string> more) {
  HeaderList list;
  const auto append = [&](const std::string& line) {
    curl_slist* longer = curl_slist_append(list.get(), line.c_str());
    if (!list) list.reset(longer);
    return longer != nullptr;
  };
  for (const std::string_view whole : Split(lines.text(), '\n')) {
    std::string line(Trim(whole));
    if (line.empty()) continue;
    // "Name;" is how libcurl is told to send an empty value.
    if (line.find(':') == line.size() - 1) line.back() = ';';
    if (!append(line)) return nullptr;
  }
  return std::ranges::all_of(more, append) ? std::move(list) : nullptr;
}

bool CurlTransfer::SetRequestOptions() {
  OptionSetter set(easy_);
  if (!request().likely_to_hang) large_buffer_ = multi_.TakeLargeBuffer();
  set(CURLOPT_BUFFERSIZE, large_buffer_ ? kLargeReceiveBytes : kSmallReceiveBytes);
  set(CURLOPT_URL, UrlOf(request()).c_str());
  if (!request().abstract_socket.empty()) {
    set(CURLOPT_ABSTRACT_UNIX_SOCKET, request().abstract_socket.c_str());
  }
  set(CURLOPT_HTTP_VERSION, CurlVersion(request().version));

  // Or libcurl would stop at that length, before the trailers.
  if (request().awaits_trailers) set(CURLOPT_IGNORE_CONTENT_LENGTH, 1L);

  std::vector<std::string> more = {"Accept:"};
  if (request().method == "HEAD") {
    set(CURLOPT_NOBODY, 1L);
  } else if (request().body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request().body->size()));
    set(CURLOPT_POSTFIELDS, request().body->empty() ? "" : request().body->data());
    more.insert(more.end(), {"Content-Type:", "Expect:"});
    if (request().chunked) more.emplace_back("Transfer-Encoding: chunked");
  }
  set(CURLOPT_CUSTOMREQUEST, request().method.c_str());
  if (request().proxy) more.emplace_back("Proxy-Connection:");
  headers_ = ListHeaders(request().headers, std::move(more));
  set(CURLOPT_HTTPHEADER, headers_.get());
  return headers_ && set.ok() && (!request().proxy || SetProxyOptions());
}

bool CurlTransfer::SetProxyOptions() {
  OptionSetter set(easy_);
  const ProxyRoute& proxy = *request().proxy;
  set(CURLOPT_PROXY, fmt::format("{}://{}", proxy.scheme, AuthorityOf(proxy.address)).c_str());
  if (!proxy.user.empty()) {
    // libcurl decodes these two.
    set(CURLOPT_PROXYUSERNAME, PercentEncode(proxy.user.Reveal()).c_str());
    set(CURLOPT_PROXYPASSWORD, PercentEncode(proxy.password.Reveal()).c_str());
  }
  connect_headers_ = ListHeaders(proxy.connect_headers, {"Proxy-Connection:"});
  if (request().tls) set(CURLOPT_PROXYHEADER, connect_headers_.get());
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
  set(CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
  set(CURLOPT_PROXY_CAINFO, nullptr);
  set(CURLOPT_PROXY_CAPATH, nullptr);
  return connect_headers_ && set.ok();
}

curl_socket_t CurlTransfer::OnOpenSocket(void* self, curlsocktype /*purpose*/,
                                         curl_sockaddr* address) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  if (std::exchange(transfer.socket_opened_, true)) {
    // Even with a fresh connection, libcurl tries again when an HTTP/2 server refuses the stream.
    transfer.Settle(Fault{FailureReason::kProtocol, "the server refused the request"});
    return CURL_SOCKET_BAD;
  }
  const int opened = OpenSocket(address->family, address->socktype, address->protocol);
  if (opened < 0) {
    transfer.Settle(Fault::FromErrno(FailureReason::kConnect, "cannot open a socket", errno));
  }
  return opened;
}

CURLcode CurlTransfer::OnTlsContext(CURL* /*easy*/, void* context, void* self) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  const TransferRequest& request = transfer.request();
  const bool for_proxy =
      request.proxy && request.proxy->tls && !std::exchange(transfer.proxy_tls_attached_, true);
  TlsSession* session = for_proxy ? request.proxy->tls.get() : request.tls.get();
  const bool inside_proxy_tls = request.proxy && request.proxy->tls;
  if (session != nullptr && !inside_proxy_tls) session->InterruptLongReads();
  if (session != nullptr && session->Attach(static_cast<SSL_CTX*>(context))) return CURLE_OK;
  transfer.Settle(Fault::Ours(session != nullptr ? session->error() : "TLS was not set up"));
  return CURLE_ABORTED_BY_CALLBACK;
}

int CurlTransfer::OnConnected(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/,
                              int /*local_port*/) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  const TransferRequest& request = transfer.request();
  for (const TlsSession* tls :
       {request.tls.get(), request.proxy ? request.proxy->tls.get() : nullptr}) {
    if (tls != nullptr && !tls->info()) {
      transfer.Settle(Fault::Ours("libcurl made a TLS connection whose certificate went unseen"));
      return CURL_PREREQFUNC_ABORT;
    }
  }
  transfer.NoteReady(std::chrono::steady_clock::now());
  return CURL_PREREQFUNC_OK;
}

size_t CurlTransfer::OnHeaderLine(char* data, size_t /*size*/, size_t count, void* self) {
  return static_cast<CurlTransfer*>(self)->TakeHeadLine({data, count}) ? count
                                                                       : CURL_WRITEFUNC_ERROR;
}

size_t CurlTransfer::OnData(char* data, size_t /*size*/, size_t count, void* self) {
  return static_cast<CurlTransfer*>(self)->TakeBody({data, count}) ? count : CURL_WRITEFUNC_ERROR;
}

void CurlTransfer::Abandon(std::string message) {
  Settle(Fault::Ours(std::move(message)));
  abandonment_ = multi_.loop().MakeTimer([this] { Finish(CURLE_ABORTED_BY_CALLBACK); });
  abandonment_->FireAt(EventLoop::kAtOnce);
}

void CurlTransfer::Finish(CURLcode code) {
  if (!settled() && (code != CURLE_OK || !MayBeWhole())) Settle(Explain(code));
  abandonment_.reset();
  multi_.Destroy(std::exchange(easy_, nullptr));
  End();
}

Fault CurlTransfer::Explain(CURLcode code) const {
  const std::string_view detail =
      curl_error_.front() != '\0' ? curl_error_.data() : curl_easy_strerror(code);
  if (code == CURLE_OUT_OF_MEMORY) {
    // libcurl also says this of a header line that is too long for it.
    if (!ready()) return Fault::Ours("libcurl is out of memory");
    return BrokenResponse("a line exceeds 100 KiB");
  }
  if (const TlsSession* tls = UnsettledTls()) {
    return {FailureReason::kTls, tls->error().empty() ? HandshakeError(detail) : tls->error()};
  }
  if (!ready()) {
    const std::string what = request().proxy ? "cannot connect through the proxy at " +
                                                   AuthorityOf(request().proxy->address)
                                             : "cannot connect to " + AuthorityOf(request().server);
    long error = 0;
    if (code == CURLE_COULDNT_CONNECT) curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &error);
    if (error != 0) return Fault::FromErrno(FailureReason::kConnect, what, static_cast<int>(error));
    return {FailureReason::kConnect, fmt::format("{}: {}", what, detail)};
  }
  if (code == CURLE_OK || code == CURLE_GOT_NOTHING) return BrokenResponse();
  return BrokenResponse(code == CURLE_UNSUPPORTED_PROTOCOL ? "it is not HTTP" : detail);
}

}  // namespace sloprobe::prober
