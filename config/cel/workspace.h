#ifndef SLOPROBE_CONFIG_CEL_WORKSPACE_H_
#define SLOPROBE_CONFIG_CEL_WORKSPACE_H_

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>

namespace sloprobe::config::cel {

// The memory and the allowance of work of one evaluation. Once either runs out it stays exhausted:
// copies come back empty, loops stop, and whatever was computed must be discarded.
class Workspace {
 public:
  static constexpr size_t kMaxSteps = 1'000'000;
  static constexpr size_t kMaxBytes = 32 << 20;

  bool exhausted() const { return steps_ > kMaxSteps || bytes_ > kMaxBytes; }

  // Each returns whether the work may go ahead.
  bool Spend(size_t steps) {
    steps_ += steps;
    return !exhausted();
  }
  bool SpendOnText(std::string_view text) { return Spend(text.size() / 64); }

  // `head` and then `tail`, in memory that lasts as long as this does.
  template <typename T>
  std::span<const T> Keep(std::span<const T> head, std::span<const T> tail = {}) {
    const size_t bytes = head.size_bytes() + tail.size_bytes();
    bytes_ += bytes;
    if (bytes == 0 || exhausted()) return {};
    T* copy = static_cast<T*>(memory_.allocate(bytes, alignof(T)));
    std::uninitialized_copy(tail.begin(), tail.end(),
                            std::uninitialized_copy(head.begin(), head.end(), copy));
    return {copy, head.size() + tail.size()};
  }
  std::string_view KeepText(std::string_view head, std::string_view tail = {}) {
    const std::span<const char> copy = Keep<char>(head, tail);
    return {copy.data(), copy.size()};
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  size_t steps_ = 0;
  size_t bytes_ = 0;
};

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_WORKSPACE_H_
