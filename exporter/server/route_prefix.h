#ifndef SLOPROBE_EXPORTER_SERVER_ROUTE_PREFIX_H_
#define SLOPROBE_EXPORTER_SERVER_ROUTE_PREFIX_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "exporter/server/message.h"

namespace sloprobe::exporter {

// These routes are served without the prefix too, since peers do not know each other's.
inline constexpr std::string_view kPeerFolder = "/api/v1/peer/";

// The path under which every route is served, such as /blackbox behind a reverse proxy. It comes
// from --web.route-prefix or --web.external-url. Each request loses the prefix before it is routed,
// so no handler knows of it.
class RoutePrefix {
 public:
  // An empty `route_prefix` means the path of `external_url`, and "/" means none.
  static absl::StatusOr<RoutePrefix> Make(std::string_view external_url,
                                          std::string_view route_prefix);

  // Removes the prefix from the request's path, or gives the answer to a request outside it.
  std::optional<Response> Enter(Request& request) const;

 private:
  std::string prefix_;  // Empty, or such as "/blackbox".
  std::string home_;    // Where "/" leads when there is a prefix.
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_ROUTE_PREFIX_H_
