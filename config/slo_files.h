#ifndef SLOPROBE_CONFIG_SLO_FILES_H_
#define SLOPROBE_CONFIG_SLO_FILES_H_

#include <cstddef>
#include <memory>

#include "config/config.h"
#include "config/followed_files.h"
#include "config/request_slo.h"
#include "config/slo_formats/slo_file.h"

namespace sloprobe::config {

// Follows the Sloth, Pyrra and OpenSLO files of one configuration. Use it on one thread.
class SloFiles {
 public:
  using Update = FilesUpdate;

  // After a reload, `previous` supplies the last good SLOs of files that are invalid now.
  explicit SloFiles(std::shared_ptr<const Config> config, const SloFiles* previous = nullptr);

  // Reads the files that are new or changed. A file that has become invalid keeps the SLOs that it
  // last had; one that is gone loses them. Cheap when nothing changed.
  Update Refresh();

  // Those of `request_slos` and of the files.
  RequestSloList slos() const { return slos_; }
  // Also counts a file that repeats a name from elsewhere.
  size_t invalid_files() const { return files_.invalid_files(); }
  // How many SLOs are left out, because they cannot run or their name is taken.
  size_t skipped() const { return skipped_; }

 private:
  void Collect(Update& update);

  std::shared_ptr<const Config> config_;
  FollowedFiles<SloFile> files_;
  RequestSloList slos_;
  size_t skipped_ = 0;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_SLO_FILES_H_
