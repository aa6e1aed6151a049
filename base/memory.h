#ifndef SLOPROBE_BASE_MEMORY_H_
#define SLOPROBE_BASE_MEMORY_H_

#include <cstddef>
#include <vector>

namespace sloprobe {

// Fits glibc's allocator to a long-running prober. Call before there are threads.
void TuneAllocator();

// Gives the free pages among small allocations back. It briefly holds up other threads that
// allocate, so call it only after a job that freed much.
void ReturnFreeMemory();

// The vector's own block, without what its items point to.
template <typename Item>
size_t HeapBytesOf(const std::vector<Item>& items) {
  return items.capacity() * sizeof(Item);
}

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_MEMORY_H_
