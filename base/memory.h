#ifndef SLOPROBE_BASE_MEMORY_H_
#define SLOPROBE_BASE_MEMORY_H_

// glibc's allocator keeps what is freed, so without these one large job would stay resident.
namespace sloprobe {

// Has each large buffer go back to the system when it is freed. Call before there are threads.
void ReturnLargeBuffersAtOnce();

// Gives the free pages among small allocations back. It briefly holds up other threads that
// allocate, so call it only after a job that freed much.
void ReturnFreeMemory();

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_MEMORY_H_
