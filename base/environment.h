#ifndef SLOPROBE_BASE_ENVIRONMENT_H_
#define SLOPROBE_BASE_ENVIRONMENT_H_

#include <cstdlib>
#include <string>
#include <string_view>

namespace sloprobe {

// Empty if it is not set. Safe on any thread, since nothing in sloprobe sets one.
inline std::string_view EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

// This machine's name.
std::string HostName();

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_ENVIRONMENT_H_
