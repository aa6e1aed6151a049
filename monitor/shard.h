#ifndef SLOPROBE_MONITOR_SHARD_H_
#define SLOPROBE_MONITOR_SHARD_H_

#include <cstddef>
#include <string_view>

#include "base/hash.h"

namespace sloprobe::monitor {

inline constexpr size_t kMostShards = 10'000;

// Rendezvous hashing: a name belongs to the shard that scores it highest, so a new shard takes
// an even share from the others and nothing else moves.
constexpr size_t ShardOf(std::string_view name, size_t count) {
  size_t best = 0;
  // Seed 0 places the grid; using it here too would bunch a shard's probes together.
  for (size_t shard = 1; shard < count; ++shard) {
    if (StableHash(name, shard + 1) > StableHash(name, best + 1)) best = shard;
  }
  return best;
}

struct Shard {
  bool operator==(const Shard&) const = default;
  bool Owns(std::string_view name) const { return ShardOf(name, count) == index; }

  // It owns nothing, and runs only to hand its history over.
  bool retiring() const { return index >= count; }
  // Whether a name could belong to both.
  bool Overlaps(const Shard& other) const { return count != other.count || index == other.index; }

  size_t index = 0;
  size_t count = 1;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_SHARD_H_
