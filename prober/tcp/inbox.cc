#include "prober/tcp/inbox.h"

#include <algorithm>
#include <utility>

namespace sloprobe::prober {

void Inbox::Add(std::string_view bytes) {
  closed_ = bytes.empty();
  bytes_.erase(0, std::exchange(read_, 0)).append(bytes);
}

void Inbox::Clear() { TakeBytes(Unread().size()); }

std::optional<std::string_view> Inbox::TakeLine() {
  const std::string_view unread = Unread();
  searched_ = std::min(unread.find('\n', searched_), unread.size());
  const bool whole = searched_ < unread.size() || (closed_ && !unread.empty());
  if (!whole || overflowed()) return std::nullopt;
  std::string_view line = unread.substr(0, searched_);
  TakeBytes(std::min(line.size() + 1, unread.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::optional<std::string_view> Inbox::TakeBytes(size_t count) {
  const std::string_view bytes = Unread().substr(0, count);
  if (bytes.size() < count) return std::nullopt;
  read_ += count;
  searched_ = 0;
  return bytes;
}

}  // namespace sloprobe::prober
