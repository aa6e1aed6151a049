#ifndef SLOPROBE_PROBER_NET_HOST_NAMES_H_
#define SLOPROBE_PROBER_NET_HOST_NAMES_H_

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ip_address.h"

namespace sloprobe::prober {

// In lower case and without a final dot.
std::string CanonicalName(std::string_view host);

// The addresses of each canonical name.
using HostsFile = std::unordered_map<std::string, std::vector<IpAddress>>;

HostsFile ParseHostsFile(std::string_view text);

// The names to ask DNS for, in order, by the rules of resolv.conf.
std::vector<std::string> SearchNames(std::string_view host, std::span<const std::string> domains,
                                     int ndots);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_HOST_NAMES_H_
