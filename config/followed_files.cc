#include "config/followed_files.h"

#include <glob.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <span>

#include "base/file.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::config {
namespace {

// Changes whenever the file does. Empty for a file so new that it could change again within the
// resolution of its times.
std::string StampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || std::abs(time(nullptr) - status.st_ctime) <= 2) return "";
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

bool FilesUpdate::Check(const absl::Status& status) {
  if (status.ok()) return true;
  for (const std::string_view line : Split(Message(status), '\n')) errors.emplace_back(line);
  return false;
}

bool IsGone(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return errno == ENOENT || errno == ENOTDIR;
  return !S_ISREG(status.st_mode);
}

std::set<std::string> ExpandGlobs(const std::vector<std::string>& patterns) {
  std::set<std::string> paths;
  for (const std::string& pattern : patterns) {
    glob_t matches{};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it races only when it expands "~".
    if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
      for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
        if (!IsGone(path)) paths.emplace(path);
      }
    }
    globfree(&matches);
  }
  return paths;
}

std::optional<absl::StatusOr<std::string>> FileWatch::ReadIfChanged(const std::string& path) {
  std::string stamp = StampOf(path);
  if (!stamp.empty() && stamp == stamp_) return std::nullopt;
  absl::StatusOr<std::string> bytes = ReadFile(path);
  // A failure to read may pass while the file stays as it is.
  stamp_ = absl::IsUnavailable(bytes.status()) ? "" : std::move(stamp);
  const uint64_t hash = bytes.ok() ? StableHash(*bytes) : StableHash(Message(bytes.status()), 1);
  if (std::exchange(hash_, hash) == hash) return std::nullopt;
  return bytes;
}

}  // namespace sloprobe::config
