#include "prober/net/file_cache.h"

#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/time.h"
#include "prober/net/fault.h"

namespace sloprobe::prober {
namespace {

// Paths come from the configuration, so only reloads can bring the cache to this size.
constexpr size_t kMaxCachedFiles = 16'384;
// File times are coarse: a file that changed this recently may change again and keep its stamp.
constexpr Duration kFileTimeGrain = Millis(50);

Duration ChangeTime(const struct stat& info) {
  return std::chrono::seconds(info.st_ctim.tv_sec) + Duration(info.st_ctim.tv_nsec);
}

absl::Status Unreadable(const std::string& message, int error) {
  return IsOurErrno(error) ? absl::ResourceExhaustedError(message)
                           : absl::FailedPreconditionError(message);
}

}  // namespace

absl::StatusOr<FileCache::Content> FileCache::Read(const std::string& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) {
    const int error = errno;
    entries_.erase(path);
    return Unreadable(fmt::format("cannot read {}: {}", path, ErrnoText(error)), error);
  }
  if (!S_ISREG(info.st_mode) && path != "/dev/null") {
    return Invalid("cannot read {}: not a regular file", path);
  }

  const Stamp stamp = {static_cast<int64_t>(info.st_dev), static_cast<int64_t>(info.st_ino),
                       info.st_size, ChangeTime(info).count()};
  if (entries_.size() > kMaxCachedFiles) entries_.clear();
  Entry& entry = entries_[path];
  if (entry.stamp == stamp) return entry.content;

  const Duration age = std::chrono::system_clock::now().time_since_epoch() - ChangeTime(info);
  errno = 0;
  absl::StatusOr<std::string> text = ReadFile(path);
  if (!text.ok()) return Unreadable(std::string(Message(text.status())), errno);
  if (!entry.content || *entry.content != *text) {
    entry.content = std::make_shared<const std::string>(*std::move(text));
  }
  entry.stamp = std::chrono::abs(age) > kFileTimeGrain ? stamp : Stamp{};
  return entry.content;
}

absl::StatusOr<std::string> FileCache::ReadTrimmed(const config::Material& material) {
  if (material.file.empty()) return material.value.Reveal();
  const absl::StatusOr<Content> content = Read(material.file);
  if (!content.ok()) return content.status();
  return std::string(Trim(**content));
}

}  // namespace sloprobe::prober
