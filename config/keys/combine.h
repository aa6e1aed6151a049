#ifndef SLOPROBE_CONFIG_KEYS_COMBINE_H_
#define SLOPROBE_CONFIG_KEYS_COMBINE_H_

#include <span>

#include "config/yaml/node.h"
#include "config/yaml/problems.h"

namespace sloprobe::config {

// The files of one configuration as a single map. The top-level lists are joined; a module or a
// setting that two files define is an error. Top-level keys that start with "x-" are left out.
const yaml::Node& CombineFiles(std::span<const yaml::Node* const> files, yaml::Arena& arena,
                               yaml::Problems& problems);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_COMBINE_H_
