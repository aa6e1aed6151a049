#ifndef SLOPROBE_BASE_MEMORY_H_
#define SLOPROBE_BASE_MEMORY_H_

namespace sloprobe {

// Fits glibc's allocator to a long-running prober. Call before there are threads.
void TuneAllocator();

// Gives the free pages among small allocations back. It briefly holds up other threads that
// allocate, so call it only after a job that freed much.
void ReturnFreeMemory();

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_MEMORY_H_
