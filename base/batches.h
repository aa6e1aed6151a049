#ifndef SLOPROBE_BASE_BATCHES_H_
#define SLOPROBE_BASE_BATCHES_H_

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace sloprobe {

// `items` in order, in spans of `size` but for the last.
template <typename Item>
std::vector<std::span<const Item>> InBatches(const std::vector<Item>& items, size_t size) {
  std::vector<std::span<const Item>> batches;
  for (std::span<const Item> rest = items; !rest.empty();
       rest = rest.subspan(batches.back().size())) {
    batches.push_back(rest.first(std::min(size, rest.size())));
  }
  return batches;
}

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_BATCHES_H_
