#ifndef SLOPROBE_CONFIG_KEYS_PROBE_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_PROBE_KEYS_H_

#include <memory>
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
// `shared` is an `http` block, or absent, and lies under that of every step.
JourneyProbe ReadJourneyProbe(const yaml::Value& block, const yaml::Value& shared,
                              bool http3_available, yaml::Arena& arena, std::string& unsupported);

// Keys that several blocks have.
AddressChoice ReadAddressChoice(yaml::Fields& fields);
std::optional<IpAddress> ReadSourceAddress(yaml::Fields& fields);
std::optional<Pattern> ReadPattern(const yaml::Value& value);
std::vector<Pattern> ReadPatterns(const yaml::Value& value);
// Null if it is absent or cannot run.
std::shared_ptr<const cel::Program> ReadCel(const yaml::Value& value, std::string& unsupported);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_PROBE_KEYS_H_
