#include "base/environment.h"

#include <unistd.h>

#include <array>
#include <climits>

namespace sloprobe {

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size());
  return name.data();
}

}  // namespace sloprobe
