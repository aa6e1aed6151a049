#include "base/url.h"

#include <curl/curl.h>
#include <idn2.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "base/ip_address.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe {
namespace {

using UrlHandle = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::optional<std::string> UrlPart(CURLU* handle, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(handle, part, &text, 0) != CURLUE_OK) return std::nullopt;
  std::string copy = text;
  curl_free(text);
  return copy;
}

bool IsNameLetter(char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_'; }

bool IsHostLetter(char c) { return IsNameLetter(c) || c == ':'; }

// False for the start of an IPv6 address, such as "[::1" or "2001:db8".
bool IsWholeHost(std::string_view text) {
  if (text.starts_with('[')) return text.ends_with(']');
  return text.find(':') == std::string_view::npos || IpAddress::Parse(text).has_value();
}

// The xn-- form of an international name. Any other comes back as it is.
std::string ToAsciiHost(std::string_view host) {
  std::string ascii(host);
  char* converted = nullptr;
  if (!std::ranges::all_of(host, IsHostLetter) &&
      idn2_to_ascii_8z(ascii.c_str(), &converted, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) ==
          IDN2_OK) {
    ascii = converted;
    idn2_free(converted);
  }
  return ascii;
}

// What Go escapes in a path and leaves in a query. Strict servers refuse a path that has them raw.
constexpr std::string_view kUnsafeInPath = "\"<>\\^`{|}";

// People and servers leave spaces and letters beyond ASCII unescaped.
std::string EscapeUnsafeBytes(std::string_view text, std::string_view also = "") {
  std::string escaped;
  escaped.reserve(text.size());
  for (const char c : text) {
    if (c == ' ' || static_cast<uint8_t>(c) >= 0x80 || also.find(c) != std::string_view::npos) {
      escaped += PercentEncode({&c, 1});
    } else {
      escaped += c;
    }
  }
  return escaped;
}

// The credentials end at the last "@" of the authority, but libcurl ends them at the first.
std::string EscapeAtsInCredentials(std::string_view text) {
  std::string url(text);
  const size_t slashes = url.find("//");
  if (slashes == std::string::npos) return url;
  const size_t last = url.rfind('@', url.find_first_of("/?#", slashes + 2));
  for (size_t at = last; at != std::string::npos && at > slashes; at = url.rfind('@', at - 1)) {
    if (at != last) url.replace(at, 1, "%40");
  }
  return url;
}

// Relative to the URL that `handle` holds, if it holds one.
absl::Status SetUrl(CURLU* handle, std::string_view text, unsigned flags) {
  if (handle == nullptr) return absl::ResourceExhaustedError("out of memory");
  if (std::ranges::any_of(text, [](char c) { return static_cast<uint8_t>(c) < ' ' || c == 127; })) {
    return Invalid("it has a control character");
  }
  const CURLUcode code = curl_url_set(handle, CURLUPART_URL, EscapeUnsafeBytes(text).c_str(),
                                      flags | CURLU_NON_SUPPORT_SCHEME);
  return code == CURLUE_OK ? absl::OkStatus() : Invalid("{}", curl_url_strerror(code));
}

absl::StatusOr<Url> ReadUrl(CURLU* handle) {
  Url url;
  url.scheme = ToLower(UrlPart(handle, CURLUPART_SCHEME).value_or(""));
  url.host = ToAsciiHost(HostOfAuthority(UrlPart(handle, CURLUPART_HOST).value_or("")));
  if (url.host.empty()) return Invalid("it has no host");
  if (!std::ranges::all_of(url.host, IsHostLetter)) return Invalid("its host is not a name");
  if (url.host.find(':') != std::string::npos && UrlPart(handle, CURLUPART_ZONEID)) {
    return Invalid("an IPv6 zone is not supported");
  }
  if (const std::optional<std::string> port = UrlPart(handle, CURLUPART_PORT)) {
    url.written_port = static_cast<uint16_t>(ParseInteger(*port).value_or(0));
  }
  if (const std::optional<std::string> user = UrlPart(handle, CURLUPART_USER)) {
    url.credentials = {Secret(PercentDecode(*user)),
                       Secret(PercentDecode(UrlPart(handle, CURLUPART_PASSWORD).value_or("")))};
  }
  url.path_and_query =
      EscapeUnsafeBytes(UrlPart(handle, CURLUPART_PATH).value_or("/"), kUnsafeInPath);
  if (const std::optional<std::string> query = UrlPart(handle, CURLUPART_QUERY)) {
    url.path_and_query.append("?").append(*query);
  }
  return url;
}

}  // namespace

absl::StatusOr<Url> Url::Parse(std::string_view text) {
  const UrlHandle handle(curl_url(), curl_url_cleanup);
  if (absl::Status set = SetUrl(handle.get(), EscapeAtsInCredentials(text), CURLU_PATH_AS_IS);
      !set.ok())
    return set;
  return ReadUrl(handle.get());
}

absl::StatusOr<Url> Url::Follow(std::string_view location) const {
  location = location.substr(0, location.find('#'));
  if (location.empty()) return *this;
  const UrlHandle handle(curl_url(), curl_url_cleanup);
  absl::Status set = SetUrl(handle.get(), ToString(), CURLU_PATH_AS_IS);
  if (set.ok()) set = SetUrl(handle.get(), location, 0);
  if (!set.ok()) return set;
  return ReadUrl(handle.get());
}

std::string Url::Authority() const {
  std::string authority = host.find(':') == std::string::npos ? host : "[" + host + "]";
  if (written_port) authority.append(":").append(std::to_string(*written_port));
  return authority;
}

std::string Url::ToString() const {
  return fmt::format("{}://{}{}", scheme, Authority(), path_and_query);
}

AddressParts SplitAddress(std::string_view address) {
  AddressParts parts{.scheme = SchemeOf(address)};
  if (!parts.scheme.empty()) address.remove_prefix(parts.scheme.size() + 3);
  const std::string_view origin = address.substr(0, address.find_first_of("/?#"));
  parts.credentials = origin.substr(0, origin.rfind('@') + 1);
  parts.authority = origin.substr(parts.credentials.size());
  parts.rest = address.substr(origin.size());
  return parts;
}

AuthorityParts SplitAuthority(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  if (colon == std::string_view::npos) return {.host = authority};
  const std::string_view host = authority.substr(0, colon);
  if (!IsWholeHost(host) || IpAddress::Parse(authority)) return {.host = authority};
  return {.host = host, .port = authority.substr(colon + 1)};
}

std::string SchemeOf(std::string_view address) {
  const size_t end = address.find("://");
  return end < address.find_first_of("/?#@") ? ToLower(address.substr(0, end)) : "";
}

std::string AsPathPrefix(std::string_view path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  return path.empty() ? "" : "/" + std::string(path);
}

std::string_view HostOfAuthority(std::string_view authority) {
  const std::string_view host = SplitAuthority(authority).host;
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host;
}

bool IsAsciiHostName(std::string_view host) {
  return !host.empty() && std::ranges::all_of(host, IsNameLetter);
}

std::optional<uint16_t> ParsePortNumber(std::string_view text) {
  const int64_t number = ParseInteger(text).value_or(0);
  if (number < 1 || number > 65535) return std::nullopt;
  return static_cast<uint16_t>(number);
}

}  // namespace sloprobe
