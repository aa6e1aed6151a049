#ifndef SLOPROBE_EXPORTER_SERVER_MESSAGE_H_
#define SLOPROBE_EXPORTER_SERVER_MESSAGE_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sloprobe::exporter {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  // The first value of each.
  std::optional<std::string_view> Parameter(std::string_view name) const;
  std::optional<std::string_view> Header(std::string_view name) const;

  std::string method;
  std::string path;  // Decoded, less the route prefix.
  Fields query;      // Decoded once, in order.
  Fields headers;
};

struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  Fields headers;
  std::string body;
  // For a body too large to hold: appends its next piece, and returns false with the last. It is
  // called on the route's own thread, as fast as the client reads.
  std::function<bool(std::string& piece)> stream;
  size_t stream_bytes = 0;  // Roughly what `stream` keeps in memory.
};

// Plain text that ends in a newline.
Response ErrorResponse(int status, std::string_view message);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_MESSAGE_H_
