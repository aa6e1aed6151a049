#ifndef SLOPROBE_CONFIG_FOLLOWED_FILES_H_
#define SLOPROBE_CONFIG_FOLLOWED_FILES_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "config/yaml/problems.h"

namespace sloprobe::config {

struct FilesUpdate {
  // Adds each line of `status`, and returns whether it is OK.
  bool Check(const absl::Status& status);

  bool changed = false;
  std::vector<std::string> errors;    // New since the last Refresh.
  std::vector<std::string> warnings;  // Likewise.
};

// Anything but a regular file counts as gone, since reading a pipe would block.
bool IsGone(const std::string& path);
std::set<std::string> ExpandGlobs(const std::vector<std::string>& patterns);

// Remembers enough of one file to tell when it changes.
class FileWatch {
 public:
  // Nothing if the bytes, or the failure to read them, are the same as the last time.
  std::optional<absl::StatusOr<std::string>> ReadIfChanged(const std::string& path);

 private:
  std::string stamp_;  // Of the file's metadata; empty while that cannot be trusted.
  uint64_t hash_ = 0;
};

// The files that some globs match, each with the last good Content that was read from it.
template <typename Content>
class FollowedFiles {
 public:
  struct File {
    FileWatch watch;
    bool invalid = false;
    bool clashes = false;  // The owner sets it, if the file repeats a name from elsewhere.
    Content content;
  };

  // After a reload, `previous` supplies the content of files that are invalid now. It may be null.
  FollowedFiles(std::vector<std::string> patterns, const FollowedFiles* previous)
      : patterns_(std::move(patterns)) {
    if (previous == nullptr) return;
    const std::set<std::string> paths = ExpandGlobs(patterns_);
    for (const auto& [path, file] : previous->files_) {
      if (patterns_ == previous->patterns_ || paths.contains(path)) {
        files_[path].content = file.content;
      }
    }
    inherited_ = !files_.empty();
  }

  // Calls `read(bytes, path, problems)` for the Content of each file that is new or changed.
  template <typename Read>
  FilesUpdate Refresh(Read read) {
    // Only IsGone removes a file: a folder that cannot be listed just now, for want of a
    // descriptor, looks empty.
    for (const std::string& path : ExpandGlobs(patterns_)) files_.try_emplace(path);
    const size_t gone = std::erase_if(files_, [](const auto& file) { return IsGone(file.first); });
    FilesUpdate update = {.changed = std::exchange(inherited_, false) || gone > 0};
    for (auto& [path, file] : files_) {
      std::optional<absl::StatusOr<std::string>> bytes = file.watch.ReadIfChanged(path);
      if (!bytes) continue;
      file.invalid = true;
      if (!update.Check(bytes->status())) continue;
      yaml::Problems problems;
      Content content = read(**std::move(bytes), path, problems);
      if (!update.Check(problems.status())) continue;
      std::ranges::move(problems.warnings(), std::back_inserter(update.warnings));
      file.invalid = false;
      file.content = std::move(content);
      update.changed = true;
    }
    return update;
  }

  // By path.
  std::map<std::string, File>& files() { return files_; }

  size_t invalid_files() const {
    return std::ranges::count_if(
        files_, [](const auto& file) { return file.second.invalid || file.second.clashes; });
  }

 private:
  std::vector<std::string> patterns_;
  std::map<std::string, File> files_;
  bool inherited_ = false;  // Whether there is content that no Refresh has told of.
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_FOLLOWED_FILES_H_
