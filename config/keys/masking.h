#ifndef SLOPROBE_CONFIG_KEYS_MASKING_H_
#define SLOPROBE_CONFIG_KEYS_MASKING_H_

#include <string>

#include "config/yaml/node.h"

namespace sloprobe::config {

// A valid configuration, or one module of it, as YAML without its secrets.
std::string MaskedYaml(const yaml::Node& node);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_MASKING_H_
