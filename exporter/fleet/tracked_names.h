#ifndef SLOPROBE_EXPORTER_FLEET_TRACKED_NAMES_H_
#define SLOPROBE_EXPORTER_FLEET_TRACKED_NAMES_H_

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "slo/directory.h"

namespace sloprobe::exporter {

// The names that one process tracks, as hashes. Replicas mostly have the same ones, which their
// digests show, so the rest need pass between peers only where they differ.
class TrackedNames {
 public:
  explicit TrackedNames(std::vector<uint64_t> hashes) : hashes_(std::move(hashes)) {
    std::ranges::sort(hashes_);
    digest_ = std::accumulate(hashes_.begin(), hashes_.end(), uint64_t{0});
  }

  static TrackedNames Of(const std::vector<slo::ListedHistory>& listed) {
    std::vector<uint64_t> hashes;
    hashes.reserve(listed.size());
    for (const slo::ListedHistory& each : listed) hashes.push_back(StableHash(each.listing->name));
    return TrackedNames(std::move(hashes));
  }

  bool Contains(std::string_view name) const {
    return std::ranges::binary_search(hashes_, StableHash(name));
  }
  const std::vector<uint64_t>& hashes() const { return hashes_; }
  uint64_t digest() const { return digest_; }

 private:
  std::vector<uint64_t> hashes_;
  uint64_t digest_ = 0;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_TRACKED_NAMES_H_
