#ifndef SLOPROBE_CONFIG_TARGET_FILES_H_
#define SLOPROBE_CONFIG_TARGET_FILES_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "config/config.h"
#include "config/followed_files.h"
#include "config/skipped_target.h"

namespace sloprobe::config {

// Follows the Prometheus file_sd files of one configuration. Use it on one thread.
class TargetFiles {
 public:
  using Update = FilesUpdate;

  // After a reload, `previous` supplies the last good targets of files that are invalid now.
  explicit TargetFiles(std::shared_ptr<const Config> config, const TargetFiles* previous = nullptr);

  // Reads the files that are new or changed. A file that has become invalid keeps the targets
  // that it last had; one that is gone loses them. Cheap when nothing changed.
  Update Refresh();

  TargetList targets() const { return targets_; }
  // Those that are left out because they repeat another, or their module cannot run.
  std::vector<SkippedTarget> skipped() const { return skipped_; }
  // Also counts a file that repeats a target of another.
  size_t invalid_files() const { return files_.invalid_files(); }

 private:
  struct Content {
    TargetList targets;
    std::vector<SkippedTarget> unrunnable;
  };

  void Collect(Update& update);

  std::shared_ptr<const Config> config_;
  FollowedFiles<Content> files_;
  TargetList targets_;
  std::vector<SkippedTarget> skipped_;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_TARGET_FILES_H_
