#ifndef SLOPROBE_CONFIG_KEYS_CONFIG_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_CONFIG_KEYS_H_

#include "config/config.h"
#include "config/load.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {

// Everything but the warnings, the masked text and the hash. `root` is all the files combined.
Config ReadConfig(const yaml::Value& root, const Sources& sources, yaml::Arena& arena);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_CONFIG_KEYS_H_
