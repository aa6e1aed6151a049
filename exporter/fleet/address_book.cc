#include "exporter/fleet/address_book.h"

#include <netdb.h>
#include <sys/socket.h>

#include <chrono>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/server/listener.h"

namespace sloprobe::exporter {
namespace {

constexpr Millis kLookupPatience{300};

absl::StatusOr<std::vector<IpAddress>> LookUpAll(const std::string& host) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &list); error != 0) {
    return absl::UnavailableError(gai_strerror(error));
  }
  std::vector<IpAddress> addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    sockaddr_storage address{};
    std::memcpy(&address, entry->ai_addr, entry->ai_addrlen);
    addresses.push_back(IpAddressOf(address));
  }
  freeaddrinfo(list);
  return addresses;
}

}  // namespace

void AddressBook::Refresh() {
  const std::scoped_lock lock(mutex_);
  if (asking_since_) return;
  asking_since_ = std::chrono::steady_clock::now();
  std::thread([book = shared_from_this()] { book->Note(LookUpAll(book->host_)); }).detach();
}

// A fault of DNS must not hide peers that still answer.
void AddressBook::Note(absl::StatusOr<std::vector<IpAddress>> found) {
  const std::scoped_lock lock(mutex_);
  if (found.ok() || !addresses_.ok()) addresses_ = std::move(found);
  asking_since_.reset();
  answered_.notify_all();
}

absl::StatusOr<std::vector<IpAddress>> AddressBook::Addresses() {
  std::unique_lock lock(mutex_);
  if (asking_since_) {
    answered_.wait_until(lock, *asking_since_ + kLookupPatience, [this] { return !asking_since_; });
  }
  return addresses_;
}

}  // namespace sloprobe::exporter
