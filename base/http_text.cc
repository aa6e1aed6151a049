#include "base/http_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string_view>

namespace sloprobe {

bool IsHttpToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || kHttpTokenPunctuation.find(c) != std::string_view::npos;
  });
}

bool IsHeaderValue(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c == '\t' || !absl::ascii_iscntrl(c); });
}

}  // namespace sloprobe
