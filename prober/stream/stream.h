#ifndef SLOPROBE_PROBER_STREAM_STREAM_H_
#define SLOPROBE_PROBER_STREAM_STREAM_H_

#include <openssl/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/client.h"
#include "prober/context.h"
#include "prober/stream/socket.h"

namespace sloprobe::prober {

// A probe's connection, plain or with TLS, doing one operation at a time. When one fails it ends
// the probe, and `then` never runs. Otherwise `then` runs in a later turn of the loop. Connecting
// and handshakes add their time to the result. For its loop's thread.
class Stream {
 public:
  using Then = std::function<void()>;
  enum class Transport { kTcp, kUdp };

  explicit Stream(ProbeContext& context) : context_(context), socket_(context) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { Close(); }

  void Connect(Transport transport, const SocketAddress& peer,
               const std::optional<IpAddress>& source, Then then);
  void ConnectUnix(std::string_view path, Then then);
  // The name to verify is TlsConfig::server_name, else the request's `hostname`, else `host`.
  void StartTls(const config::TlsConfig& config, std::string_view host, Phase phase, Then then);

  void Write(std::string bytes, Then then);
  // Sends as much as can be sent at once, and ignores failure.
  void WriteIfPossible(std::string_view bytes);
  // Gives some bytes, or one datagram, which last until `then` returns. Empty: the peer has closed.
  void Read(std::function<void(std::string_view)> then);

  // Drops the operation in progress. After this the stream does not touch the context.
  void Close();

  // For Probe::OnDeadline. Says `otherwise` unless it is connecting or shaking hands.
  std::string OnDeadline(std::string_view otherwise);

 private:
  struct FreeSsl {
    void operator()(SSL* connection) const;
  };

  bool Open(int family, int type);
  void AwaitConnection(SteadyTime started, Then then);
  void Handshake(Phase phase, SteadyTime started, Then then);
  void Flush(Then then);
  void Receive(std::function<void(std::string_view)> then);
  ssize_t Send(std::string_view bytes);
  // Follows a call that made no progress: repeats it when it can, or else ends the probe.
  void RetryOrFail(ssize_t result, Socket::Event event, Then retry);

  ProbeContext& context_;
  Socket socket_;
  std::string peer_;  // For messages.
  bool connecting_ = false;
  bool shaking_hands_ = false;
  bool datagrams_ = false;
  std::shared_ptr<TlsSession> session_;
  std::unique_ptr<SSL, FreeSsl> tls_;
  std::string unsent_;
};

// The host by which a target is known to TLS: that of the request's `hostname`, or else `host`.
std::string_view ServerNameOf(const ProbeRequest& request, std::string_view host);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_STREAM_STREAM_H_
