#ifndef SLOPROBE_BASE_FILE_H_
#define SLOPROBE_BASE_FILE_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"

namespace sloprobe {

// Reads a whole file of at most `max_bytes`. The error names the path and the cause, and is
// NotFound when the file does not exist.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes = 32 << 20);

// The system's text for an errno value.
std::string ErrnoText(int error);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_FILE_H_
