#ifndef SLOPROBE_CONFIG_YAML_PARSE_H_
#define SLOPROBE_CONFIG_YAML_PARSE_H_

#include <string>
#include <vector>

#include "config/yaml/node.h"
#include "config/yaml/problems.h"

namespace sloprobe::config::yaml {

// Parses one YAML or JSON document of at most 32 MiB into nodes that `arena` owns. The result is
// a null node if the text holds nothing or could not be parsed; `problems` tells which.
const Node& Parse(std::string bytes, const std::string& file_name, Arena& arena,
                  Problems& problems);

// The same for a file that may hold several. Gives those that are not empty.
std::vector<const Node*> ParseDocuments(std::string bytes, const std::string& file_name,
                                        Arena& arena, Problems& problems);

}  // namespace sloprobe::config::yaml

#endif  // SLOPROBE_CONFIG_YAML_PARSE_H_
