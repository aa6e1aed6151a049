#ifndef SLOPROBE_EXPORTER_FLEET_ADDRESS_BOOK_H_
#define SLOPROBE_EXPORTER_FLEET_ADDRESS_BOOK_H_

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/ip_address.h"
#include "base/time.h"

namespace sloprobe::exporter {

// The addresses of one name, by the system's resolver. A lookup cannot be cancelled, so it has a
// thread that nobody has to wait for. Safe on any thread.
class AddressBook : public std::enable_shared_from_this<AddressBook> {
 public:
  explicit AddressBook(std::string host) : host_(std::move(host)) {}

  // Looks the name up again, unless a lookup is under way.
  void Refresh();
  // The last addresses that it had. It waits a little for a lookup that has only just begun.
  absl::StatusOr<std::vector<IpAddress>> Addresses();

 private:
  void Note(absl::StatusOr<std::vector<IpAddress>> found);

  const std::string host_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<SteadyTime> asking_since_;
  absl::StatusOr<std::vector<IpAddress>> addresses_ =
      absl::UnavailableError("the name lookup has not answered");
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_ADDRESS_BOOK_H_
