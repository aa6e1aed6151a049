#include "exporter/server/transport.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>

namespace sloprobe::exporter {
namespace {

Transport::Result SocketResult(ssize_t returned) {
  using enum Transport::Result::Kind;
  if (returned > 0) return {kMoved, static_cast<size_t>(returned)};
  if (returned == 0) return {kEnded};
  return {errno == EAGAIN || errno == EINTR ? kBlocked : kFailed};
}

}  // namespace

void SendLastWords(int descriptor, std::string_view bytes) {
  // Closing with a request unread would reset the connection, which may lose the answer.
  std::array<char, 16 << 10> unread;
  recv(descriptor, unread.data(), unread.size(), 0);
  send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

Transport::Transport(int descriptor, SSL_CTX* tls)
    : descriptor_(descriptor), secure_(tls != nullptr), ssl_(secure_ ? SSL_new(tls) : nullptr) {
  if (ssl_ == nullptr) return;
  SSL_set_fd(ssl_, descriptor_);
  SSL_set_accept_state(ssl_);
}

Transport::~Transport() {
  SendCloseNotify();
  SSL_free(ssl_);
}

Transport::Result Transport::Read(std::span<char> buffer) {
  if (!secure_) {
    if (!readable_) return {Result::Kind::kBlocked};
    const Result result = SocketResult(recv(descriptor_, buffer.data(), buffer.size(), 0));
    readable_ = result.bytes == buffer.size();
    return result;
  }
  if (ssl_ == nullptr) return {Result::Kind::kFailed};
  size_t bytes = 0;
  ERR_clear_error();
  const int returned = SSL_read_ex(ssl_, buffer.data(), buffer.size(), &bytes);
  read_waits_to_write_ = returned <= 0 && SSL_want_write(ssl_);
  return TlsResult(returned, bytes);
}

Transport::Result Transport::Write(std::string_view bytes) {
  if (!secure_) return SocketResult(send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
  size_t written = 0;
  ERR_clear_error();
  const int returned = SSL_write_ex(ssl_, bytes.data(), bytes.size(), &written);
  return TlsResult(returned, written);
}

void Transport::EndWriting() {
  SendCloseNotify();
  shutdown(descriptor_, SHUT_WR);
}

Transport::Result Transport::TlsResult(int returned, size_t bytes) {
  using enum Result::Kind;
  if (returned > 0) return {kMoved, bytes};
  const int error = SSL_get_error(ssl_, returned);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return {kBlocked};
  if (error == SSL_ERROR_ZERO_RETURN) return {kEnded};
  tls_over_ = true;
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    SendLastWords(descriptor_, "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks HTTPS.\n");
  }
  return {kFailed};
}

void Transport::SendCloseNotify() {
  if (ssl_ != nullptr && !std::exchange(tls_over_, true) && SSL_is_init_finished(ssl_)) {
    SSL_shutdown(ssl_);
  }
}

}  // namespace sloprobe::exporter
