#ifndef SLOPROBE_BASE_HASH_H_
#define SLOPROBE_BASE_HASH_H_

#include <cstdint>
#include <string_view>

namespace sloprobe {

// The same in every run and release, since it places shards and schedules: FNV-1a, then
// SplitMix64's finalizer, so that names that differ in one letter land far apart.
constexpr uint64_t StableHash(std::string_view text, uint64_t seed = 0) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  hash += seed * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return hash ^ hash >> 31;
}

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_HASH_H_
