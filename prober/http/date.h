#ifndef SLOPROBE_PROBER_HTTP_DATE_H_
#define SLOPROBE_PROBER_HTTP_DATE_H_

#include <curl/curl.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace sloprobe::prober::http {

// Reads any of HTTP's three forms of date.
inline std::optional<WallTime> ParseHttpDate(std::string_view text) {
  // libcurl would also take a bare day, such as 20260131.
  if (text.find(':') == std::string_view::npos) return std::nullopt;
  const time_t seconds = curl_getdate(std::string(text).c_str(), nullptr);
  if (seconds == -1 || seconds > 253'402'300'799) return std::nullopt;  // The year 9999.
  return WallTime(std::chrono::seconds(seconds));
}

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_DATE_H_
