#ifndef SLOPROBE_EXPORTER_SERVER_MESSAGE_H_
#define SLOPROBE_EXPORTER_SERVER_MESSAGE_H_

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace sloprobe::exporter {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  // The first value of each.
  std::optional<std::string_view> Parameter(std::string_view name) const;
  std::optional<std::string_view> Header(std::string_view name) const;
  // To ignore a misspelt parameter would answer another question than the caller believes.
  absl::Status CheckParameters(std::initializer_list<std::string_view> known) const;

  std::string method;
  std::string path;  // Decoded, less the route prefix.
  Fields query;      // Decoded once, in order.
  Fields headers;
  std::string body;
  std::string sender;  // The user whose password was checked, or else the client's address.
};

// The first value, whatever the case of its name.
std::optional<std::string_view> FindHeader(const Fields& headers, std::string_view name);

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

// Empty, or with its question mark.
std::string QueryText(const Fields& query);

// Reads "true" or "false", or "1" or "0". The error names the parameter.
absl::Status ReadSwitch(std::string_view name, std::string_view text, bool& into);

// Plain text that ends in a newline.
Response ErrorResponse(int status, std::string_view message);

// The API's refusal: 400 for a bad argument, 403 for what is denied, 404 for what is not found,
// 409 for what exists already, and else 503. The header
// Sloprobe-Error names the parameter at fault, and tells it from a proxy's error.
Response ApiError(const absl::Status& error);
// What ApiError was given. Absent for any other response.
std::optional<absl::Status> ApiErrorIn(const Response& response);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_MESSAGE_H_
