#ifndef SLOPROBE_PROBER_CLIENT_HTTP_CALL_H_
#define SLOPROBE_PROBER_CLIENT_HTTP_CALL_H_

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/secret.h"
#include "base/time.h"
#include "base/url.h"
#include "config/client.h"

namespace sloprobe::prober {

// How sloprobe reaches a server that it calls for its own needs, and how much it takes from it.
struct ServerAccess {
  Secret base_url;  // With no final slash. It may hold credentials.
  // Absent: the environment's. Empty: none.
  std::optional<Secret> proxy_url;
  std::string no_proxy;  // Empty: the environment's.
  std::vector<Secret> proxy_headers;
  std::vector<Secret> headers;  // Each is one line, "Name: value".
  std::optional<Url::Credentials> basic_auth;

  config::InlineOrFile ca;  // Empty: the system's roots.
  std::string client_cert;  // PEM, as is the key.
  Secret client_key;
  std::string tls_server_name;  // Sent and verified in place of the URL's host.
  bool insecure_skip_verify = false;
  std::optional<std::pair<config::TlsVersion, config::TlsVersion>> tls_versions;  // Least and most.

  bool http1_only = false;
  bool reuses_connections = false;
  bool accept_compression = false;
  Duration timeout{};  // For a whole call. Zero is none, as a stream needs.
  size_t max_unread_bytes = size_t{64} << 20;
};

struct HttpQuestion {
  std::string path;  // With the query.
  std::string method = "GET";
  std::string body;
  std::string content_type = "application/json";  // Of the body.
};

// One call, as far as it has come. Destroying it cancels it.
struct HttpCall {
  virtual ~HttpCall() = default;

  int status = 0;    // Zero until the headers have arrived.
  std::string body;  // The reader may remove what it has read.
  Duration retry_after{};
  std::vector<std::pair<std::string, std::string>> headers;  // Once it has finished.
  bool finished = false;
  std::string error;        // Why the call broke off, if it did.
  bool unverified = false;  // The error is that the server's certificate was refused.
  bool timed_out = false;   // The error is that.
  bool too_large = false;   // The error is that `body` would have passed max_unread_bytes.
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_HTTP_CALL_H_
