#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"

namespace sloprobe {
namespace {

absl::Status CannotRead(const std::string& path, int error) {
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
          fmt::format("cannot read {}: {}", path, ErrnoText(error))};
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return CannotRead(path, errno);
  const absl::Cleanup close_file = [file] { close(file); };

  std::string content;
  std::array<char, 16 << 10> buffer;
  while (const ssize_t count = read(file, buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return CannotRead(path, errno);
    content.append(buffer.data(), count);
    if (content.size() > max_bytes) {
      return Invalid("{} is larger than the limit of {} bytes", path, max_bytes);
    }
  }
  return content;
}

std::string ErrnoText(int error) { return std::generic_category().message(error); }

}  // namespace sloprobe
