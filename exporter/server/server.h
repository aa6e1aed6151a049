#ifndef SLOPROBE_EXPORTER_SERVER_SERVER_H_
#define SLOPROBE_EXPORTER_SERVER_SERVER_H_

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/server/router.h"

namespace sloprobe::exporter {

// An HTTP/1.1 server: one thread for all I/O, and one for each slower Pace.
// The process must ignore SIGPIPE, since OpenSSL writes to sockets without MSG_NOSIGNAL.
class Server {
 public:
  struct Options {
    // Each "host:port". With no host it is every address, IPv4 and IPv6.
    std::vector<std::string> listen_addresses;
    bool systemd_socket = false;  // Serve the sockets that systemd passed instead.
    std::string external_url;
    std::string route_prefix;     // Empty: the path of `external_url`.
    std::string web_config_file;  // TLS, users and headers. Empty: none.
    // One descriptor each. At the limit a new connection replaces the one idle for longest, so
    // keep it above the number of /probe calls that may be in flight.
    size_t max_connections = 1024;
  };

  // Listens before it returns. The error names the address or file and the cause.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options, Router router);

  // Stops, and waits for a handler that is still running.
  ~Server();

  // Closes every socket and cancels the deferred requests, in well under a second. False means
  // that a handler is still running: what it uses must then outlive the server, so a process in a
  // hurry exits without destroying either.
  bool Stop();

  // These are safe on any thread.
  // Where it listens, with the port that the system chose for ":0".
  const std::vector<std::string>& addresses() const;
  // Whether its web configuration had TLS at the start.
  bool serves_tls() const { return serves_tls_; }
  // Whether the I/O thread has run nothing for longer than a healthy one ever would.
  bool Stuck() const;

 private:
  class Impl;
  Server(std::unique_ptr<Impl> impl, bool serves_tls);

  std::unique_ptr<Impl> impl_;
  bool serves_tls_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_SERVER_H_
