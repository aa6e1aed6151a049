#include "exporter/server/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/environment.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

void SetSocketFlag(int descriptor, int level, int name, int value) {
  setsockopt(descriptor, level, name, &value, sizeof value);
}

// A name may have both families; like Go, take IPv4.
const addrinfo* PreferIpv4(const addrinfo* first) {
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (entry->ai_family == AF_INET) return entry;
  }
  return first;
}

absl::StatusOr<int> ListenOnHost(const std::string& host, const std::string& port) {
  const addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); error != 0) {
    return absl::UnavailableError(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
  const addrinfo& local = *PreferIpv4(found);

  const int descriptor = socket(local.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return absl::UnimplementedError(ErrnoText(errno));
  SetSocketFlag(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
  SetSocketFlag(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);  // Accepted sockets inherit it.
  if (local.ai_family == AF_INET6) SetSocketFlag(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(descriptor, local.ai_addr, local.ai_addrlen) != 0 ||
      listen(descriptor, SOMAXCONN) != 0) {
    const int error = errno;
    close(descriptor);
    return absl::UnavailableError(ErrnoText(error));
  }
  return descriptor;
}

}  // namespace

absl::StatusOr<int> Listen(std::string_view address) {
  const size_t colon = address.rfind(':');
  const int64_t port =
      colon == std::string_view::npos ? -1 : ParseInteger(address.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > UINT16_MAX) {
    return Invalid("cannot listen on {}: write host:port, or :port for every address",
                   Quote(address));
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  auto listener = ListenOnHost(host.empty() ? "::" : std::string(host), std::to_string(port));
  // The kernel may have no IPv6.
  if (host.empty() && absl::IsUnimplemented(listener.status())) {
    listener = ListenOnHost("0.0.0.0", std::to_string(port));
  }
  if (listener.ok()) return listener;
  return absl::UnavailableError(
      fmt::format("cannot listen on {}: {}", address, Message(listener.status())));
}

absl::StatusOr<std::vector<int>> SystemdListeners() {
  constexpr int kFirstDescriptor = 3;
  const int64_t count = ParseInteger(EnvironmentVariable("LISTEN_FDS")).value_or(0);
  if (ParseInteger(EnvironmentVariable("LISTEN_PID")) != getpid() || count < 1) {
    return Invalid("--web.systemd-socket is set, but systemd passed no socket");
  }
  std::vector<int> listeners;
  for (int descriptor = kFirstDescriptor; descriptor - kFirstDescriptor < count; ++descriptor) {
    int listening = 0;
    socklen_t size = sizeof listening;
    if (getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 || !listening) {
      return Invalid("descriptor {} from systemd is not a listening socket: set Accept=no",
                     descriptor);
    }
    fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    SetSocketFlag(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    listeners.push_back(descriptor);
  }
  return listeners;
}

std::string ListenerAddress(int descriptor) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
  if (address.ss_family != AF_INET && address.ss_family != AF_INET6) return "unix";
  // Both families keep the port in the same place.
  const uint16_t port = ntohs(reinterpret_cast<const sockaddr_in&>(address).sin_port);
  return IpAddressOf(address).WithPort(port);
}

IpAddress IpAddressOf(const sockaddr_storage& address) {
  if (address.ss_family == AF_INET6) {
    return IpAddress::FromBytes(reinterpret_cast<const sockaddr_in6&>(address).sin6_addr.s6_addr);
  }
  if (address.ss_family != AF_INET) return {};
  const in_addr& ip = reinterpret_cast<const sockaddr_in&>(address).sin_addr;
  return IpAddress::FromBytes({reinterpret_cast<const uint8_t*>(&ip), sizeof ip});
}

}  // namespace sloprobe::exporter
