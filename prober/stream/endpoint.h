#ifndef SLOPROBE_PROBER_STREAM_ENDPOINT_H_
#define SLOPROBE_PROBER_STREAM_ENDPOINT_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sloprobe::prober {

// A target of the form [scheme://]host[:port].
struct Endpoint {
  // Accepts only the given schemes. An IPv6 address needs brackets only before a port, a port may
  // be a name from /etc/services, and a path after a scheme is dropped. The error never quotes
  // `target`.
  static absl::StatusOr<Endpoint> Parse(std::string_view target,
                                        std::initializer_list<std::string_view> schemes);

  std::string scheme;  // In lower case. Empty if there is none.
  std::string host;
  std::optional<uint16_t> port;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_STREAM_ENDPOINT_H_
