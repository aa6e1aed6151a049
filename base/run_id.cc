#include "base/run_id.h"

#include <fmt/format.h>

#include <cstdint>
#include <random>

namespace sloprobe {

const std::string& RunId() {
  static const std::string kId = [] {
    std::random_device random;
    return fmt::format("{:012x}", std::uniform_int_distribution<uint64_t>()(random) >> 16);
  }();
  return kId;
}

}  // namespace sloprobe
