#ifndef SLOPROBE_CONFIG_YAML_WRITE_H_
#define SLOPROBE_CONFIG_YAML_WRITE_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "config/yaml/node.h"

namespace sloprobe::config::yaml {

// Given the keys that lead to a scalar and its text, returns what to write in its place, if
// anything.
using Substitute = std::function<std::optional<std::string>(std::span<const std::string_view> path,
                                                            std::string_view text)>;

// Block-style YAML that Parse reads back as the same tree.
std::string Write(const Node& node, const Substitute& substitute = nullptr);

}  // namespace sloprobe::config::yaml

#endif  // SLOPROBE_CONFIG_YAML_WRITE_H_
