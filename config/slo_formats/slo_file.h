#ifndef SLOPROBE_CONFIG_SLO_FORMATS_SLO_FILE_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_SLO_FILE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "config/config.h"
#include "config/request_slo.h"
#include "config/yaml/problems.h"

namespace sloprobe::config {

// What one file of `slo_files` holds.
struct SloFile {
  struct Entry {
    std::shared_ptr<const RequestSlo> slo;
    std::string place;  // "file:line".
  };

  std::vector<Entry> slos;
  size_t skipped = 0;  // Those that cannot run. Each has a warning.
};

// Reads every Sloth, Pyrra and OpenSLO document in `bytes`, over the `defaults` of `config`. The
// result means nothing if `problems` gains an error.
SloFile ReadSloFile(std::string bytes, const std::string& path, const Config& config,
                    yaml::Problems& problems);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_SLO_FILE_H_
