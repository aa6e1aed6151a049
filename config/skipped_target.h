#ifndef SLOPROBE_CONFIG_SKIPPED_TARGET_H_
#define SLOPROBE_CONFIG_SKIPPED_TARGET_H_

#include <string>

namespace sloprobe::config {

// Something that asked to be probed and is not.
struct SkippedTarget {
  bool operator==(const SkippedTarget&) const = default;

  std::string name;
  std::string why;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_SKIPPED_TARGET_H_
