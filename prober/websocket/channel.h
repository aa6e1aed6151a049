#ifndef SLOPROBE_PROBER_WEBSOCKET_CHANNEL_H_
#define SLOPROBE_PROBER_WEBSOCKET_CHANNEL_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "prober/context.h"
#include "prober/http/request.h"
#include "prober/stream/stream.h"

namespace sloprobe::prober {

// The WebSocket protocol on a Stream, one operation at a time. As with the stream, an operation
// that fails ends the probe, and its `then` never runs. For its loop's thread.
class WebsocketChannel {
 public:
  static constexpr size_t kMaxHeaderBytes = 60 << 10;  // Beast throws at 64 KiB.
  static constexpr size_t kMaxMessageBytes = 1 << 20;

  // `stream` must be connected, and must outlive the channel.
  WebsocketChannel(ProbeContext& context, Stream& stream);
  WebsocketChannel(const WebsocketChannel&) = delete;
  WebsocketChannel& operator=(const WebsocketChannel&) = delete;
  ~WebsocketChannel();

  // Sets `status_code` to that of the response, whether or not it is an upgrade.
  void Upgrade(const http::Request& request, int& status_code, std::function<void()> then);
  // Gives the next text or binary message, which lasts until `then` returns. Answers pings.
  void Receive(std::function<void(std::string_view)> then);
  void SendText(std::string text, std::function<void()> then);
  // Tells the peer that the connection ends normally, and awaits no answer.
  void SayGoodbye();

 private:
  class State;

  std::shared_ptr<State> state_;  // Shared with Beast's operations, which may end after this.
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_WEBSOCKET_CHANNEL_H_
