#include "prober/net/transfer.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <utility>

#include "base/text.h"

namespace sloprobe::prober {
namespace {

constexpr size_t kMaxHeadBytes = 256 << 10;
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

Transfer::Transfer(CurlMulti& multi, TransferRequest request, Listener& listener)
    : multi_(multi), request_(std::move(request)), listener_(listener) {}

Transfer::~Transfer() {
  if (large_buffer_) multi_.ReturnLargeBuffer();
  // A handle keeps the proxy's settings, and what it learned about the proxy.
  if (easy_ != nullptr) multi_.GiveBack(easy_, /*reusable=*/!request_.proxy);
}

void Transfer::Start() {
  started_ = std::chrono::steady_clock::now();
  easy_ = multi_.TakeSpare();
  if (easy_ == nullptr) easy_ = NewHandle();
  if (easy_ == nullptr || !SetOptions() || !multi_.Add(easy_)) {
    listener_.OnEnd(Fault::Ours("libcurl lacks the memory or a feature for this request"));
  }
}

CURL* Transfer::NewHandle() {
  CURL* easy = curl_easy_init();
  if (easy == nullptr) return nullptr;
  OptionSetter set(easy);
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
  if (set.ok()) return easy;
  curl_easy_cleanup(easy);
  return nullptr;
}

// Sets every option that differs between transfers, since the handle may be a used one.
bool Transfer::SetOptions() {
  OptionSetter set(easy_);
  for (const CURLoption option : {CURLOPT_PRIVATE, CURLOPT_OPENSOCKETDATA, CURLOPT_SSL_CTX_DATA,
                                  CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
    set(option, this);
  }
  if (!request_.likely_to_hang) large_buffer_ = multi_.TakeLargeBuffer();
  set(CURLOPT_BUFFERSIZE, large_buffer_ ? kLargeReceiveBytes : kSmallReceiveBytes);
  set(CURLOPT_ERRORBUFFER, curl_error_.data());
  set(CURLOPT_URL, request_.url.c_str());
  set(CURLOPT_ABSTRACT_UNIX_SOCKET,
      request_.abstract_socket.empty() ? nullptr : request_.abstract_socket.c_str());
  set(CURLOPT_HTTP_VERSION, CurlVersion(request_.version));

  request_.headers.Suppress("Accept");
  set(CURLOPT_HTTPGET, 1L);
  if (request_.method == "HEAD") {
    set(CURLOPT_NOBODY, 1L);
  } else if (request_.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
    set(CURLOPT_POSTFIELDS, request_.body->empty() ? "" : request_.body->data());
    request_.headers.Suppress("Content-Type");
    request_.headers.Suppress("Expect");
  }
  const bool plain_get = request_.method == "GET" && !request_.body;
  set(CURLOPT_CUSTOMREQUEST, plain_get ? nullptr : request_.method.c_str());
  if (request_.proxy) request_.headers.Suppress("Proxy-Connection");
  set(CURLOPT_HTTPHEADER, request_.headers.list());
  return set.ok() && (!request_.proxy || SetProxyOptions());
}

bool Transfer::SetProxyOptions() {
  OptionSetter set(easy_);
  ProxyRoute& proxy = *request_.proxy;
  set(CURLOPT_PROXY, proxy.url.c_str());
  if (!proxy.user.empty()) {
    // libcurl decodes these two.
    set(CURLOPT_PROXYUSERNAME, PercentEncode(proxy.user.Reveal()).c_str());
    set(CURLOPT_PROXYPASSWORD, PercentEncode(proxy.password.Reveal()).c_str());
  }
  proxy.connect_headers.Suppress("Proxy-Connection");
  if (request_.tls) set(CURLOPT_PROXYHEADER, proxy.connect_headers.list());
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
  set(CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
  set(CURLOPT_PROXY_CAINFO, nullptr);
  set(CURLOPT_PROXY_CAPATH, nullptr);
  return set.ok();
}

curl_socket_t Transfer::OnOpenSocket(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
  auto& transfer = *static_cast<Transfer*>(self);
  if (std::exchange(transfer.socket_opened_, true)) {
    // Even with a fresh connection, libcurl tries again when an HTTP/2 server refuses the stream.
    transfer.fault_ = {FailureReason::kProtocol, "the server refused the request"};
    return CURL_SOCKET_BAD;
  }
  const int opened =
      socket(address->family, address->socktype | SOCK_NONBLOCK | SOCK_CLOEXEC, address->protocol);
  if (opened < 0) {
    transfer.fault_ = Fault::FromErrno(FailureReason::kConnect, "cannot open a socket", errno);
  }
  return opened;
}

CURLcode Transfer::OnTlsContext(CURL* /*easy*/, void* context, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  const TransferRequest& request = transfer.request_;
  const bool for_proxy =
      request.proxy && request.proxy->tls && !std::exchange(transfer.proxy_tls_attached_, true);
  TlsSession* session = for_proxy ? request.proxy->tls.get() : request.tls.get();
  const bool inside_proxy_tls = request.proxy && request.proxy->tls;
  if (session != nullptr && !inside_proxy_tls) session->InterruptLongReads();
  if (session != nullptr && session->Attach(static_cast<SSL_CTX*>(context))) return CURLE_OK;
  transfer.fault_ = Fault::Ours(session != nullptr ? session->error() : "TLS was not set up");
  return CURLE_ABORTED_BY_CALLBACK;
}

int Transfer::OnConnected(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/,
                          int /*local_port*/) {
  auto& transfer = *static_cast<Transfer*>(self);
  const TransferRequest& request = transfer.request_;
  for (const TlsSession* tls :
       {request.tls.get(), request.proxy ? request.proxy->tls.get() : nullptr}) {
    if (tls != nullptr && !tls->info()) {
      transfer.fault_ = Fault::Ours("libcurl made a TLS connection whose certificate went unseen");
      return CURL_PREREQFUNC_ABORT;
    }
  }
  transfer.ready_ = std::chrono::steady_clock::now();
  return CURL_PREREQFUNC_OK;
}

size_t Transfer::OnHeaderLine(char* data, size_t /*size*/, size_t count, void* self) {
  return static_cast<Transfer*>(self)->TakeHeaderLine({data, count}) ? count : CURL_WRITEFUNC_ERROR;
}

bool Transfer::TakeHeaderLine(std::string_view line) {
  if (!first_byte_) first_byte_ = std::chrono::steady_clock::now();
  head_bytes_ += line.size();
  if (head_bytes_ > kMaxHeadBytes) {
    fault_ = {FailureReason::kProtocol,
              fmt::format("the response's headers exceed {} KiB", kMaxHeadBytes >> 10)};
    return false;
  }
  // A trailer must not pass for a new response.
  if (!head_complete_ || !line.starts_with("HTTP/")) head_.AddLine(line);
  const bool interim = head_.status() < 200 && head_.status() != 101;
  if (head_complete_ || interim || (line != "\r\n" && line != "\n")) return true;
  head_complete_ = true;
  stopped_by_listener_ = !listener_.OnHead(head_);
  return !stopped_by_listener_;
}

size_t Transfer::OnData(char* data, size_t /*size*/, size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  if (!transfer.head_complete_) return CURL_WRITEFUNC_ERROR;
  if (transfer.listener_.OnBody({data, count})) return count;
  transfer.stopped_by_listener_ = true;
  return CURL_WRITEFUNC_ERROR;
}

void Transfer::Abandon(std::string message) {
  fault_ = Fault::Ours(std::move(message));
  abandonment_ = multi_.loop().MakeTimer([this] { End(CURLE_ABORTED_BY_CALLBACK); });
  abandonment_->FireAt(EventLoop::kAtOnce);
}

void Transfer::End(CURLcode code) {
  if (!fault_ && !stopped_by_listener_ && (code != CURLE_OK || !head_complete_)) {
    fault_ = Explain(code);
  }
  abandonment_.reset();
  multi_.GiveBack(std::exchange(easy_, nullptr), /*reusable=*/!request_.proxy);
  listener_.OnEnd(std::move(fault_));
}

Fault Transfer::Explain(CURLcode code) const {
  const std::string_view detail =
      curl_error_.front() != '\0' ? curl_error_.data() : curl_easy_strerror(code);
  if (code == CURLE_OUT_OF_MEMORY) {
    // libcurl also says this of a header line that is too long for it.
    if (!ready_) return Fault::Ours("libcurl is out of memory");
    return {FailureReason::kProtocol, "a header of the response is too long"};
  }
  if (const TlsSession* tls = UnsettledTls()) {
    return {FailureReason::kTls, tls->error().empty() ? HandshakeError(detail) : tls->error()};
  }
  if (!ready_) {
    const std::string& url = request_.proxy ? request_.proxy->url : request_.url;
    const size_t start = url.find("://") + 3;
    const std::string what =
        fmt::format("cannot connect {} {}", request_.proxy ? "through the proxy at" : "to",
                    url.substr(start, url.find('/', start) - start));
    long error = 0;
    if (code == CURLE_COULDNT_CONNECT) curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &error);
    if (error != 0) return Fault::FromErrno(FailureReason::kConnect, what, static_cast<int>(error));
    return {FailureReason::kConnect, fmt::format("{}: {}", what, detail)};
  }
  if (head_complete_) return {FailureReason::kBody, fmt::format("the body broke off: {}", detail)};
  if (code == CURLE_OK || code == CURLE_GOT_NOTHING) {
    return {FailureReason::kProtocol, "the server closed the connection without a whole response"};
  }
  if (code == CURLE_UNSUPPORTED_PROTOCOL) {
    return {FailureReason::kProtocol, "the response is not HTTP"};
  }
  return {FailureReason::kProtocol, fmt::format("no valid response: {}", detail)};
}

const TlsSession* Transfer::UnsettledTls() const {
  const TlsSession* proxy = request_.proxy ? request_.proxy->tls.get() : nullptr;
  for (const TlsSession* session : {proxy, tls()}) {
    if (session == nullptr || !session->started()) continue;
    if (!session->established() || !session->error().empty()) return session;
  }
  return nullptr;
}

PhaseTimes Transfer::phases() const {
  PhaseTimes phases;
  const std::optional<SteadyTime> connected = tls() != nullptr ? tls()->started() : ready_;
  if (connected) phases.Add(Phase::kConnect, *connected - started_);
  if (connected && ready_ && tls() != nullptr) phases.Add(Phase::kTls, *ready_ - *connected);
  if (ready_ && first_byte_) phases.Add(Phase::kProcessing, *first_byte_ - *ready_);
  return phases;
}

std::string_view Transfer::Activity() const {
  if (head_complete_) return "reading the body";
  if (first_byte_) return "reading the headers";
  if (ready_) return "waiting for the response";
  return UnsettledTls() != nullptr ? "in the TLS handshake" : "connecting";
}

}  // namespace sloprobe::prober
