#ifndef SLOPROBE_CONFIG_KEYS_PEER_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_PEER_KEYS_H_

#include <optional>

#include "config/config.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {

// The `peers` key. Absent if it is.
std::optional<PeerSettings> ReadPeers(const yaml::Value& value);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_PEER_KEYS_H_
