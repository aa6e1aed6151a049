#ifndef SLOPROBE_EXPORTER_SERVER_LISTENER_H_
#define SLOPROBE_EXPORTER_SERVER_LISTENER_H_

#include <sys/socket.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/ip_address.h"

namespace sloprobe::exporter {

// These give non-blocking, listening descriptors, which the caller closes.

// `address` is "host:port". With no host it is every address, IPv4 and IPv6.
absl::StatusOr<int> Listen(std::string_view address);
// The sockets that systemd's socket activation passed to this process.
absl::StatusOr<std::vector<int>> SystemdListeners();

// As "ip:port", or "unix" for a socket that has none.
std::string ListenerAddress(int descriptor);
// 0.0.0.0 for a peer that has none.
IpAddress IpAddressOf(const sockaddr_storage& address);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_LISTENER_H_
