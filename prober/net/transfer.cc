#include "prober/net/transfer.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "prober/net/curl_version.h"
#include "prober/net/sockets.h"

namespace sloprobe::prober {
namespace {

// A large buffer reads a body in few turns of the loop, but each probe that hangs holds its own.
constexpr long kLargeReceiveBytes = 32 << 10;
constexpr long kSmallReceiveBytes = 2 << 10;
constexpr int kRequestTimeout = 408;

// libcurl passes on OpenSSL's "error:0A00010B:SSL routines::wrong version number".
std::string HandshakeError(std::string_view detail) {
  if (const size_t end = detail.find("routines::"); end != std::string_view::npos) {
    detail.remove_prefix(detail.find("::", end) + 2);
  }
  if (detail == "wrong version number") detail = "the server does not speak TLS on this port";
  return fmt::format("the TLS handshake failed: {}", detail);
}

}  // namespace

// No handle is used twice. On one that is, libcurl before 8.1 joins a folded first header to the
// last header of the response before, which it has freed: any server could corrupt the heap.
Transfer::Transfer(CurlMulti& multi, Stopwatch& stopwatch, TransferRequest request,
                   Listener& listener)
    : multi_(multi),
      stopwatch_(stopwatch),
      request_(std::move(request)),
      listener_(listener),
      started_(request_.connection ? request_.connection->dialled
                                   : std::chrono::steady_clock::now()),
      easy_(curl_easy_init()),
      options_(easy_) {}

Transfer::~Transfer() {
  if (large_buffer_) multi_.ReturnLargeBuffer();
  multi_.Destroy(*this);
  if (request_.connection && socket_ == CURL_SOCKET_BAD) close(request_.connection->socket);
}

void Transfer::Start() {
  options_.Describe(request_);
  SetReceiving();
  if (options_.ok() && multi_.Add(*this)) return;
  listener_.OnEnd(Fault::Ours("libcurl lacks the memory or a feature for this request"));
}

void Transfer::SetReceiving() {
  if (!request_.likely_to_hang) large_buffer_ = multi_.TakeLargeBuffer();
  options_.Set(CURLOPT_BUFFERSIZE, large_buffer_ ? kLargeReceiveBytes : kSmallReceiveBytes);
  options_.Set(CURLOPT_IGNORE_CONTENT_LENGTH, 1L);
  options_.Set(CURLOPT_ERRORBUFFER, curl_error_.data());
  options_.Set(CURLOPT_OPENSOCKETFUNCTION, OnOpenSocket);
  if (request_.connection) options_.Set(CURLOPT_SOCKOPTFUNCTION, OnConnectedSocket);
  options_.Set(CURLOPT_SSL_CTX_FUNCTION, OnTlsContext);
  options_.Set(CURLOPT_PREREQFUNCTION, OnConnected);
  options_.Set(CURLOPT_NOPROGRESS, 0L);
  options_.Set(CURLOPT_XFERINFOFUNCTION, OnStep);
  options_.Set(CURLOPT_HEADERFUNCTION, OnHeaderLine);
  options_.Set(CURLOPT_WRITEFUNCTION, OnData);
  for (const CURLoption option :
       {CURLOPT_PRIVATE, CURLOPT_OPENSOCKETDATA, CURLOPT_SSL_CTX_DATA, CURLOPT_PREREQDATA,
        CURLOPT_XFERINFODATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
    options_.Set(option, this);
  }
}

curl_socket_t Transfer::OnOpenSocket(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
  auto& transfer = *static_cast<Transfer*>(self);
  if (transfer.socket_ != CURL_SOCKET_BAD) {
    // Even with a fresh connection, libcurl tries again when an HTTP/2 server refuses the stream.
    transfer.Settle(Fault{FailureReason::kProtocol, "the server refused the request"});
    return CURL_SOCKET_BAD;
  }
  const std::optional<Connection>& made = transfer.request_.connection;
  transfer.socket_ =
      made ? made->socket : OpenSocket(address->family, address->socktype, address->protocol);
  if (transfer.socket_ == CURL_SOCKET_BAD) {
    transfer.Settle(Fault::FromErrno(FailureReason::kConnect, "cannot open a socket", errno));
  } else {
    transfer.multi_.Claim(transfer.socket_, transfer);
  }
  return transfer.socket_;
}

int Transfer::OnConnectedSocket(void* /*self*/, curl_socket_t /*socket*/,
                                curlsocktype /*purpose*/) {
  return CURL_SOCKOPT_ALREADY_CONNECTED;
}

CURLcode Transfer::OnTlsContext(CURL* /*easy*/, void* context, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  const TransferRequest& request = transfer.request_;
  const bool inside_proxy_tls = transfer.ProxyTls() != nullptr;
  const bool for_proxy = inside_proxy_tls && !std::exchange(transfer.proxy_tls_attached_, true);
  TlsSession* session = for_proxy ? request.proxy->tls.get() : request.tls.get();
  const bool reads_socket = for_proxy || !inside_proxy_tls;
  if (session != nullptr && reads_socket) session->InterruptLongReads();
  if (session != nullptr && session->Attach(static_cast<SSL_CTX*>(context))) return CURLE_OK;
  transfer.Settle(Fault::Ours(session != nullptr ? session->error() : "TLS was not set up"));
  return CURLE_ABORTED_BY_CALLBACK;
}

int Transfer::OnConnected(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/,
                          int /*local_port*/) {
  auto& transfer = *static_cast<Transfer*>(self);
  for (const TlsSession* tls : {transfer.tls(), transfer.ProxyTls()}) {
    if (tls != nullptr && !tls->info()) {
      transfer.Settle(Fault::Ours("libcurl made a TLS connection whose certificate went unseen"));
      return CURL_PREREQFUNC_ABORT;
    }
  }
  transfer.ready_ = std::chrono::steady_clock::now();
  return CURL_PREREQFUNC_OK;
}

// When one of its timers is due, libcurl serves a transfer's socket unasked. That ends a wait too.
int Transfer::OnStep(void* self, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                     curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  auto& transfer = *static_cast<Transfer*>(self);
  const Stopwatch::Turn turn(transfer.stopwatch_);
  transfer.multi_.NoteStep(transfer);
  return 0;
}

size_t Transfer::OnHeaderLine(char* data, size_t /*size*/, size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  if (!transfer.settled_) transfer.TakeHeadLine({data, count});
  return transfer.ShouldAbort() ? CURL_WRITEFUNC_ERROR : count;
}

size_t Transfer::OnData(char* data, size_t /*size*/, size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  if (!transfer.settled_) transfer.TakeBody({data, count});
  return transfer.ShouldAbort() ? CURL_WRITEFUNC_ERROR : count;
}

void Transfer::TakeHeadLine(std::string_view line) {
  if (!first_byte_) first_byte_ = std::chrono::steady_clock::now();
  const bool is_trailer = head_.complete();
  if (const std::string_view flaw = head_.AddLine(line); !flaw.empty()) {
    Settle(BrokenResponse(flaw));
    return;
  }
  // In HTTP/1.0 an unknown coding means nothing, but libcurl 8.14 and later would refuse it.
  if (head_.version() == 1) options_.Set(CURLOPT_HTTP_TRANSFER_DECODING, long{head_.complete()});
  if (is_trailer || !head_.complete()) return;
  if (head_.status() == kRequestTimeout) stopwatch_.NoteHangUp();
  if (!listener_.OnHead(head_)) Settle(std::nullopt);
  SettleIfWhole();
}

void Transfer::TakeBody(std::string_view chunk) {
  if (!head_.complete()) {
    Settle(BrokenResponse("the body came before the headers ended"));
    return;
  }
  if (const std::optional<int64_t> owed = BytesOwed()) chunk = chunk.substr(0, *owed);
  body_bytes_ += std::ssize(chunk);
  if (!listener_.OnBody(chunk)) Settle(std::nullopt);
  SettleIfWhole();
}

std::optional<int64_t> Transfer::BytesOwed() const {
  if (request_.method == "HEAD" || head_.forbids_body()) return 0;
  const std::optional<int64_t> length = head_.content_length();
  return length ? std::optional(*length - body_bytes_) : std::nullopt;
}

void Transfer::SettleIfWhole() {
  if (settled_ || request_.awaits_trailers || BytesOwed() != 0) return;
  Settle(std::nullopt);
  // The stream's end has usually come too. A server that is cut off before that may log an error.
  if (head_.version() >= 2) FinishSoon();
}

void Transfer::Settle(std::optional<Fault> fault) {
  if (!std::exchange(settled_, true)) fault_ = std::move(fault);
}

void Transfer::Abandon(std::string message) {
  Settle(Fault::Ours(std::move(message)));
  FinishSoon();
}

void Transfer::FinishSoon() {
  finish_soon_ = multi_.loop().MakeTimer([this] { Finish(CURLE_ABORTED_BY_CALLBACK); });
  finish_soon_->FireAt(EventLoop::kAtOnce);
}

void Transfer::Finish(CURLcode code) {
  const bool whole = code == CURLE_OK && head_.complete() && BytesOwed().value_or(0) == 0;
  if (!settled_ && !whole) {
    const TlsSession* tls = UnsettledTls();
    const bool distrusted = tls != nullptr && !tls->error().empty();
    if (code != CURLE_COULDNT_CONNECT && !distrusted) stopwatch_.NoteHangUp();
    refused_http2_head_ = !head_.complete() && MeansMalformedHttp2(code, curl_error_.data());
    Settle(Explain(code));
  }
  multi_.Destroy(*this);
  finish_soon_.reset();
  listener_.OnEnd(std::move(fault_));
}

Fault Transfer::Explain(CURLcode code) const {
  const std::string_view detail =
      curl_error_.front() != '\0' ? curl_error_.data() : curl_easy_strerror(code);
  if (ready_ && MeansLineTooLong(code))
    return BrokenResponse("there are too many headers, or a line exceeds 100 KiB");
  if (code == CURLE_OUT_OF_MEMORY) return Fault::Ours("libcurl is out of memory");
  // Over QUIC the handshake has begun by the time that the port turns out to be closed.
  if (const TlsSession* tls = UnsettledTls(); tls != nullptr && code != CURLE_COULDNT_CONNECT) {
    return {FailureReason::kTls, tls->error().empty() ? HandshakeError(detail) : tls->error()};
  }
  if (!ready_) {
    const std::string what =
        request_.proxy ? "cannot connect through the proxy at " + request_.proxy->address.ToString()
                       : "cannot connect to " + request_.server.ToString();
    long error = 0;
    if (code == CURLE_COULDNT_CONNECT) curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &error);
    if (error != 0) return Fault::FromErrno(FailureReason::kConnect, what, static_cast<int>(error));
    return {FailureReason::kConnect, fmt::format("{}: {}", what, detail)};
  }
  if (code == CURLE_OK || code == CURLE_GOT_NOTHING) return BrokenResponse();
  if (code == CURLE_UNSUPPORTED_PROTOCOL) return BrokenResponse("it is not HTTP");
  return BrokenResponse(request_.quotes_peer ? detail : curl_easy_strerror(code));
}

Fault Transfer::BrokenResponse(std::string_view cause) const {
  if (cause.empty()) cause = "the server closed the connection";
  if (head_.complete()) return {FailureReason::kBody, fmt::format("the body broke off: {}", cause)};
  return {FailureReason::kProtocol, fmt::format("no valid response: {}", cause)};
}

const TlsSession* Transfer::UnsettledTls() const {
  for (const TlsSession* session : {ProxyTls(), tls()}) {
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
  if (head_.complete()) return "reading the body";
  if (first_byte_) return "reading the headers";
  if (ready_) return "waiting for the response";
  return UnsettledTls() != nullptr ? "in the TLS handshake" : "connecting";
}

}  // namespace sloprobe::prober
