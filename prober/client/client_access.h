#ifndef SLOPROBE_PROBER_CLIENT_CLIENT_ACCESS_H_
#define SLOPROBE_PROBER_CLIENT_CLIENT_ACCESS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "config/client.h"
#include "prober/client/http_call.h"

namespace sloprobe::prober {

// What the client keys of a module, less `oauth2`, ask of a call to `host`. The caller adds the
// URL. It reads their files, so call it again to follow a rotation.
absl::StatusOr<ServerAccess> AccessFor(const config::HttpClient& client, std::string_view host);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_CLIENT_ACCESS_H_
