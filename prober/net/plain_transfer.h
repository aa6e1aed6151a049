#ifndef SLOPROBE_PROBER_NET_PLAIN_TRANSFER_H_
#define SLOPROBE_PROBER_NET_PLAIN_TRANSFER_H_

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "prober/net/event_loop.h"
#include "prober/net/response_splitter.h"
#include "prober/net/transfer.h"

namespace sloprobe::prober {

// HTTP/1.1 straight to the server and without TLS, as most probes inside a cluster are. Through
// libcurl such a probe costs twice the CPU, and more memory while it hangs.
class PlainTransfer final : public Transfer {
 public:
  static bool Carries(const TransferRequest& request);

  PlainTransfer(EventLoop& loop, TransferRequest request, Listener& listener);
  ~PlainTransfer() override;

  void Start() override;

 private:
  void FrameRequest();
  void Send();
  void Receive();
  void Split(std::string_view bytes);
  void FailToConnect(int error);
  bool sending() const;
  // Ends the transfer if it is settled, and otherwise waits for the socket.
  void Continue();

  EventLoop& loop_;
  int socket_ = -1;
  std::unique_ptr<SocketWatch> watch_;
  std::string before_body_;
  std::array<std::string_view, 3> unsent_;  // Before the body, the body, and after it.
  bool reset_ = false;  // The kernel tells of a reset once, and a send may be the one to hear.
  ResponseSplitter splitter_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_PLAIN_TRANSFER_H_
