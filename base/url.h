#ifndef SLOPROBE_BASE_URL_H_
#define SLOPROBE_BASE_URL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/secret.h"

// The one grammar of URLs. Url is libcurl's reading of one, checked and normalised, and it decides
// what is a URL for the configuration and the probers alike. Some addresses are less than a URL,
// such as "db:postgresql" or "::1", and an error must name the part at fault. For those,
// SplitAddress and SplitAuthority cut text at the same delimiters, and leave the parts unchecked.

namespace sloprobe {

// An absolute URL of any scheme. No part of it but the credentials holds a space or a control
// character, so each is safe in a request line or a header.
struct Url {
  struct Credentials {
    Secret user;  // Both are decoded.
    Secret password;
  };

  // The error never quotes `text`.
  static absl::StatusOr<Url> Parse(std::string_view text);

  // The URL that a Location header leads to from this one.
  absl::StatusOr<Url> Follow(std::string_view location) const;

  // Whether the scheme is https or wss.
  bool secure() const { return scheme == "https" || scheme == "wss"; }
  uint16_t port() const { return written_port.value_or(secure() ? 443 : 80); }
  // The host, and the port if one was written, as for a Host header.
  std::string Authority() const;
  // Without the credentials, but with the query's values: show it only through RedactUrl.
  std::string ToString() const;

  std::string scheme;  // In lower case.
  std::optional<Credentials> credentials;
  std::string host;  // In ASCII. An IPv6 address has no brackets.
  std::optional<uint16_t> written_port;
  std::string path_and_query;  // Starts with "/".
};

// The parts of [scheme://][credentials@]authority[rest], as written.
struct AddressParts {
  std::string scheme;            // In lower case. Empty if there is none.
  std::string_view credentials;  // With their "@".
  std::string_view authority;
  std::string_view rest;  // The path, query and fragment.
};
AddressParts SplitAddress(std::string_view address);

// The parts of "host", "host:port" or "[host]:port", as written. What reads as an IPv6 address
// is all host, even without brackets.
struct AuthorityParts {
  std::string_view host;  // With its brackets.
  std::optional<std::string_view> port;
};
AuthorityParts SplitAuthority(std::string_view authority);

// As in AddressParts.
std::string SchemeOf(std::string_view address);

// `path` with one slash before it and none after, such as "/blackbox". Empty for the root.
std::string AsPathPrefix(std::string_view path);

// Without brackets.
std::string_view HostOfAuthority(std::string_view authority);

// Whether `host` is made of ASCII letters, digits, "-", "_" and ".", and is not empty.
bool IsAsciiHostName(std::string_view host);

// A number from 1 to 65535.
std::optional<uint16_t> ParsePortNumber(std::string_view text);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_URL_H_
