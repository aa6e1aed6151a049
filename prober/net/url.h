#ifndef SLOPROBE_PROBER_NET_URL_H_
#define SLOPROBE_PROBER_NET_URL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/secret.h"

namespace sloprobe::prober {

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

// The host of "host", "host:port" or "[host]:port".
std::string_view HostOfAuthority(std::string_view authority);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_URL_H_
