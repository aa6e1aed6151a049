#ifndef SLOPROBE_CONFIG_KEYS_PROBE_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_PROBE_KEYS_H_

#include <optional>
#include <string>
#include <vector>

#include "config/module.h"
#include "config/yaml/reader.h"

// The block of each prober in a module.

namespace sloprobe::config {

// Sets `unsupported` if the block needs something that this build lacks.
HttpProbe ReadHttpProbe(const yaml::Value& block, bool http3_available, std::string& unsupported);
TcpProbe ReadTcpProbe(const yaml::Value& block);
UnixProbe ReadUnixProbe(const yaml::Value& block);
DnsProbe ReadDnsProbe(const yaml::Value& block);
IcmpProbe ReadIcmpProbe(const yaml::Value& block);
GrpcProbe ReadGrpcProbe(const yaml::Value& block);
WebsocketProbe ReadWebsocketProbe(const yaml::Value& block);

// Keys that several blocks have.
AddressChoice ReadAddressChoice(yaml::Fields& fields);
std::optional<IpAddress> ReadSourceAddress(yaml::Fields& fields);
std::optional<Pattern> ReadPattern(const yaml::Value& value);
std::vector<Pattern> ReadPatterns(const yaml::Value& value);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_PROBE_KEYS_H_
