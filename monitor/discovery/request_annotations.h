#ifndef SLOPROBE_MONITOR_DISCOVERY_REQUEST_ANNOTATIONS_H_
#define SLOPROBE_MONITOR_DISCOVERY_REQUEST_ANNOTATIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/annotations.h"

// The annotations that shape a request, which several kinds of object share.
namespace sloprobe::monitor {

// Whether sloprobe.io/scheme asks for TLS. Absent if it is not given.
absl::StatusOr<std::optional<bool>> AnnotatedTls(const config::Annotations& annotations);

// sloprobe.io/path, or empty. Its first slash ends the host, so nothing in it can name another.
absl::StatusOr<std::string> AnnotatedPath(const config::Annotations& annotations);

struct Address {
  std::string host;
  std::string port;  // Empty: the scheme's own.
  bool tls = false;
  std::string path;
};

// The address as the module's prober takes it.
std::string UrlFor(const config::Module& module, const Address& address);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_REQUEST_ANNOTATIONS_H_
