#ifndef SLOPROBE_PROBER_NET_TLS_CHATTER_LIMIT_H_
#define SLOPROBE_PROBER_NET_TLS_CHATTER_LIMIT_H_

#include <openssl/types.h>

#include <cstddef>
#include <string>

namespace sloprobe::prober {

// Breaks a TLS connection whose peer keeps sending messages that carry no data. OpenSSL skips some
// of them, such as hello requests, in a loop that returns only when the socket runs dry, so a fast
// peer could hold the probe loop for ever.
class TlsChatterLimit {
 public:
  // Watches the one connection of `context`, and explains in `error` if it breaks it. This and
  // `error` must outlive the connection.
  void Attach(SSL_CTX* context, std::string& error);

  // libcurl likewise reads HTTP/2 frames until the socket runs dry. This tells it now and then that
  // the socket has. Only for a connection that reads straight from a socket: nothing would wake
  // its reader for bytes that a layer below holds already.
  void InterruptLongReads() { interrupts_ = true; }

 private:
  static void OnMessage(int sent, int version, int type, const void* bytes, size_t size,
                        SSL* connection, void* self);

  std::string* error_ = nullptr;
  int count_ = 0;
  bool interrupts_ = false;
  unsigned data_records_ = 0;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_TLS_CHATTER_LIMIT_H_
