#ifndef SLOPROBE_PROBER_NET_FILE_CACHE_H_
#define SLOPROBE_PROBER_NET_FILE_CACHE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "absl/status/statusor.h"
#include "config/client.h"

namespace sloprobe::prober {

// The content of the files that probes need, read again only when they change. It refuses pipes
// and devices, which could block. For one thread.
class FileCache {
 public:
  using Content = std::shared_ptr<const std::string>;

  // A file as it was last seen.
  struct Reading {
    // Asks the disk, and so may block. Safe on any thread.
    void Renew(const std::string& path);

    // The same pointer for as long as the content stays the same. The error is ResourceExhausted
    // if this process lacked a descriptor or memory, and the file may be fine.
    absl::StatusOr<Content> content = Content();
    std::array<int64_t, 4> stamp{};  // Device, inode, size and time of last change.
  };

  // Asks the disk, unless the file has been supplied.
  absl::StatusOr<Content> Read(const std::string& path);

  // The inline value as it is, or the file's content less the white space around it.
  absl::StatusOr<std::string> ReadTrimmed(const config::InlineOrFile& setting);
  // The same for a file that a person typed, in UTF-8 or UTF-16, with a byte order mark or without.
  absl::StatusOr<std::string> ReadText(const config::InlineOrFile& setting);

  // To read a file on another thread: take its last reading, renew that there, and supply it here.
  Reading LastReading(const std::string& path) { return EntryOf(path).reading; }
  void Supply(const std::string& path, Reading reading) {
    Entry& entry = EntryOf(path);
    entry.reading = std::move(reading);
    entry.supplied = true;
  }

 private:
  struct Entry {
    Reading reading;
    bool supplied = false;
    Content decoded_from;
    std::string text;
  };

  Entry& EntryOf(const std::string& path);

  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_FILE_CACHE_H_
