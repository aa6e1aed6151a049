#ifndef SLOPROBE_MONITOR_DISCOVERY_API_DECODE_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_DECODE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "monitor/discovery/api/table.h"

// Reads what the Kubernetes API sends, and puts its objects in a table.
namespace sloprobe::monitor {

struct ListPage {
  std::vector<ObjectKey> keys;
  std::string version;
  std::string next;  // The continue token; empty on the last page.
};

// Fails unless `body` is a whole list of the table's resource, so that a proxy's page never reads
// as "none".
absl::StatusOr<ListPage> DecodePage(std::string_view body, ObjectTable& table);

// The API's Status object.
struct ApiFailure {
  int code = 0;
  std::string message;
  int retry_after_seconds = 0;
};

ApiFailure DecodeFailure(std::string_view body);

// What is left of an event once the table has it.
struct WatchEvent {
  std::string version;
  std::optional<ApiFailure> failure;
};

absl::StatusOr<WatchEvent> DecodeEvent(std::string_view line, ObjectTable& table);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_DECODE_H_
