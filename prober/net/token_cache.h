#ifndef SLOPROBE_PROBER_NET_TOKEN_CACHE_H_
#define SLOPROBE_PROBER_NET_TOKEN_CACHE_H_

#include <string>
#include <unordered_map>

#include "base/secret.h"
#include "base/time.h"

namespace sloprobe::prober {

struct AccessToken {
  Secret authorization;  // The header's whole value.
  SteadyTime expiry;
};

// OAuth2 tokens, by the request that got them. For one thread.
using TokenCache = std::unordered_map<std::string, AccessToken>;

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_TOKEN_CACHE_H_
