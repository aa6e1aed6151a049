#ifndef SLOPROBE_EXPORTER_SERVER_RESPONSE_ENCODER_H_
#define SLOPROBE_EXPORTER_SERVER_RESPONSE_ENCODER_H_

#include <memory>
#include <string>
#include <string_view>

#include "exporter/server/message.h"

namespace sloprobe::exporter {

// What a request allows of its response.
struct Framing {
  bool head = false;
  bool http11 = true;
  bool keep_alive = true;
  bool gzip = false;
};

bool AcceptsGzip(std::string_view accept_encoding);

// Turns a Response into bytes for the wire, a piece at a time. Use it on one thread at a time.
class ResponseEncoder {
 public:
  ResponseEncoder(Response response, Framing framing);
  ~ResponseEncoder();

  // Call it until done().
  std::string Next();
  bool done() const { return done_; }
  // Whether the connection may carry another request afterwards.
  bool keep_alive() const { return framing_.keep_alive; }
  // Safe on any thread.
  size_t stream_bytes() const { return response_.stream_bytes; }

 private:
  class Gzip;

  void AppendHead(std::string& out) const;
  void AppendStreamPiece(std::string& out);

  Response response_;
  Framing framing_;
  std::unique_ptr<Gzip> gzip_;  // Null when the body goes as it is.
  bool started_ = false;
  bool done_ = false;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_RESPONSE_ENCODER_H_
