#include "prober/net/file_cache.h"

#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/text_decoder.h"
#include "base/time.h"
#include "prober/net/fault.h"

namespace sloprobe::prober {
namespace {

// Paths come from the configuration, so only reloads can bring the cache to this size.
constexpr size_t kMaxCachedFiles = 16'384;
constexpr size_t kLargestTextFile = size_t{1} << 20;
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

void FileCache::Reading::Renew(const std::string& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) {
    const int error = errno;
    *this = {Unreadable(fmt::format("cannot read {}: {}", path, ErrnoText(error)), error)};
    return;
  }
  if (!S_ISREG(info.st_mode) && path != "/dev/null") {
    *this = {Invalid("cannot read {}: not a regular file", path)};
    return;
  }
  const decltype(stamp) found = {static_cast<int64_t>(info.st_dev),
                                 static_cast<int64_t>(info.st_ino), info.st_size,
                                 ChangeTime(info).count()};
  if (found == stamp) return;

  const Duration age = std::chrono::system_clock::now().time_since_epoch() - ChangeTime(info);
  errno = 0;
  absl::StatusOr<std::string> text = ReadFile(path);
  if (!text.ok()) {
    *this = {Unreadable(std::string(Message(text.status())), errno)};
    return;
  }
  if (!content.ok() || !*content || **content != *text) {
    content = std::make_shared<const std::string>(*std::move(text));
  }
  stamp = std::chrono::abs(age) > kFileTimeGrain ? found : decltype(stamp){};
}

FileCache::Entry& FileCache::EntryOf(const std::string& path) {
  if (entries_.size() > kMaxCachedFiles) entries_.clear();
  return entries_[path];
}

absl::StatusOr<FileCache::Content> FileCache::Read(const std::string& path) {
  Entry& entry = EntryOf(path);
  if (!entry.supplied) entry.reading.Renew(path);
  return entry.reading.content;
}

absl::StatusOr<std::string> FileCache::ReadTrimmed(const config::InlineOrFile& setting) {
  if (setting.file.empty()) return setting.value.Reveal();
  const absl::StatusOr<Content> content = Read(setting.file);
  if (!content.ok()) return content.status();
  return std::string(Trim(**content));
}

absl::StatusOr<std::string> FileCache::ReadText(const config::InlineOrFile& setting) {
  if (setting.file.empty()) return setting.value.Reveal();
  const absl::StatusOr<Content> bytes = Read(setting.file);
  if (!bytes.ok()) return bytes.status();
  Entry& entry = EntryOf(setting.file);
  if (entry.decoded_from == *bytes) return entry.text;
  if ((*bytes)->size() > kLargestTextFile)
    return Invalid("{} is larger than the limit of {} bytes", setting.file, kLargestTextFile);
  std::string text;
  const absl::Status decoded = TextDecoder(TextDecoder::kUtf8).Decode(**bytes, true, text);
  if (!decoded.ok()) return Invalid("{}: {}", setting.file, Message(decoded));
  entry.decoded_from = *bytes;
  entry.text = Trim(text);
  return entry.text;
}

}  // namespace sloprobe::prober
