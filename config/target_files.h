#ifndef SLOPROBE_CONFIG_TARGET_FILES_H_
#define SLOPROBE_CONFIG_TARGET_FILES_H_

#include <string>
#include <vector>

#include "config/config.h"

namespace sloprobe::config {

// Follows the Prometheus file_sd files of one configuration. Use it on one thread.
class TargetFiles {
 public:
  struct Update {
    bool changed = false;
    std::vector<std::string> errors;    // New since the last Refresh.
    std::vector<std::string> warnings;  // Likewise.
  };

  explicit TargetFiles(std::shared_ptr<const Config> config);

  // Reads the files that are new or changed. A file that has become invalid keeps the targets
  // that it last had; one that is gone loses them. Cheap when nothing changed.
  Update Refresh();

  TargetList targets() const;
  size_t invalid_files() const;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_TARGET_FILES_H_
