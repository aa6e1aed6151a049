#ifndef SLOPROBE_MONITOR_DISCOVERY_DECODE_H_
#define SLOPROBE_MONITOR_DISCOVERY_DECODE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "monitor/discovery/objects.h"

// Reads what the Kubernetes API sends. A field that is absent or of the wrong type reads as empty.
namespace sloprobe::monitor {

struct ListPage {
  std::vector<ApiObject> objects;
  std::string version;
  std::string next;  // The continue token; empty on the last page.
};

// Fails unless `body` is a whole list of `resource`, so that a proxy's page never reads as "none".
absl::StatusOr<ListPage> DecodePage(Resource resource, std::string_view body);

// The API's Status object.
struct ApiFailure {
  int code = 0;
  std::string message;
  int retry_after_seconds = 0;
};

ApiFailure DecodeFailure(std::string_view body);

struct WatchEvent {
  enum class Type { kPut, kDelete, kBookmark, kError };

  Type type = Type::kBookmark;
  std::string version;
  ApiObject object;
  ApiFailure failure;
};

absl::StatusOr<WatchEvent> DecodeEvent(Resource resource, std::string_view line);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_DECODE_H_
