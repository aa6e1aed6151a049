#include "prober/net/header_lines.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"

namespace sloprobe::prober {

bool IsHttpToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("!#$%&'*+-.^_`|~").find(c) != std::string_view::npos;
  });
}

bool IsHeaderValue(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return c == '\t' || (static_cast<uint8_t>(c) >= ' ' && c != 127); });
}

bool HeaderLines::Add(std::string_view name, std::string_view value) {
  value = Trim(value);
  if (!IsHttpToken(name) || !IsHeaderValue(value)) return false;
  std::string line;
  line.reserve(name.size() + 2 + value.size());
  // "Name;" is how libcurl is told to send an empty value.
  Append(line.append(name).append(value.empty() ? ";" : ": ").append(value));
  return true;
}

void HeaderLines::Suppress(std::string_view name) { Append(std::string(name) + ':'); }

void HeaderLines::Append(const std::string& line) {
  curl_slist* longer = curl_slist_append(list_.get(), line.c_str());
  if (!list_) list_.reset(longer);
}

}  // namespace sloprobe::prober
