#ifndef SLOPROBE_CONFIG_HOST_RULES_H_
#define SLOPROBE_CONFIG_HOST_RULES_H_

#include <string>
#include <string_view>
#include <vector>

#include "base/ip_address.h"

namespace sloprobe::config {

// Whether `host` is `pattern`, or lies under it when the pattern starts with "*.". Case and a
// final dot do not matter.
bool HostMatches(std::string_view pattern, std::string_view host);

struct HostList {
  bool empty() const { return ranges.empty() && names.empty(); }
  bool operator==(const HostList&) const = default;

  std::vector<IpRange> ranges;
  std::vector<std::string> names;  // Patterns for HostMatches.
};

// The addresses and names at which clouds serve an instance's credentials.
HostList CloudMetadataHosts();

// Where /probe may send traffic. `deny` wins, and an empty `allow` allows the rest.
struct HostRules {
  // `address` is null when a proxy resolves the name.
  bool Permits(std::string_view host, const IpAddress* address) const;
  bool operator==(const HostRules&) const = default;

  HostList allow;
  HostList deny = CloudMetadataHosts();
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_HOST_RULES_H_
