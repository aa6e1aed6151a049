#include "config/slo_formats/slo_file.h"

#include <utility>

#include "config/yaml/parse.h"

namespace sloprobe::config {

SloFile ReadSloFile(std::string bytes, const std::string& path, const Config& /*config*/,
                    yaml::Problems& problems) {
  yaml::Arena arena;
  const yaml::Node& root = yaml::Parse(std::move(bytes), path, arena, problems);
  problems.Error(root.place, "", "this is in no format that sloprobe reads");
  return {};
}

}  // namespace sloprobe::config
