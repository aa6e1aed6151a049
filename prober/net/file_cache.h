#ifndef SLOPROBE_PROBER_NET_FILE_CACHE_H_
#define SLOPROBE_PROBER_NET_FILE_CACHE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

#include "absl/status/statusor.h"
#include "config/client.h"

namespace sloprobe::prober {

// The content of the files that probes need, read again only when they change. It refuses pipes
// and devices, which could block. For one thread.
class FileCache {
 public:
  using Content = std::shared_ptr<const std::string>;

  // The same pointer for as long as the content stays the same. The error is ResourceExhausted if
  // this process lacked a descriptor or memory, and the file may be fine.
  absl::StatusOr<Content> Read(const std::string& path);

  // The inline value as it is, or the file's content less the white space around it.
  absl::StatusOr<std::string> ReadTrimmed(const config::Material& material);

 private:
  using Stamp = std::array<int64_t, 4>;  // Device, inode, size and time of last change.

  struct Entry {
    Content content;
    Stamp stamp{};
  };

  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_FILE_CACHE_H_
