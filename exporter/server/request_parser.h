#ifndef SLOPROBE_EXPORTER_SERVER_REQUEST_PARSER_H_
#define SLOPROBE_EXPORTER_SERVER_REQUEST_PARSER_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "exporter/server/message.h"

namespace sloprobe::exporter {

inline constexpr size_t kMaxRequestHeadBytes = 32 << 10;
inline constexpr size_t kMaxRequestBodyBytes = 64 << 10;

// Reads one HTTP/1.x request.
class RequestParser {
 public:
  enum class Progress { kNeedMore, kDone, kMalformed, kHeadTooLarge, kBodyTooLarge };

  RequestParser();
  ~RequestParser();

  // Removes what it has read from the front of `input`. Call it again only after kNeedMore.
  Progress Feed(std::string& input);

  // These are for after kDone. The path still has the route prefix.
  Request TakeRequest();
  bool http11() const;
  bool keep_alive() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Splits and decodes "a=1&b=x+y".
Fields ParseQuery(std::string_view query);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_REQUEST_PARSER_H_
