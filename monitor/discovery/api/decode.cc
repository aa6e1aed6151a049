#include "monitor/discovery/api/decode.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::monitor {
namespace {

using Json = nlohmann::json;

// Deeper than any field that sloprobe reads, and than any pod template that it hashes.
constexpr int kDeepestKept = 24;

// Leaves out the largest parts of objects, which sloprobe has no use for.
bool IsWorthKeeping(int depth, Json::parse_event_t event, const Json& value) {
  if (depth > kDeepestKept) return false;
  return event != Json::parse_event_t::key ||
         (value != "managedFields" && value != "openAPIV3Schema");
}

Json ParseJson(std::string_view text, const Json::parser_callback_t& keep = IsWorthKeeping) {
  return Json::parse(text, keep, /*allow_exceptions=*/false);
}

// A namespace becomes part of host names, so nothing but a DNS label may pass for one.
std::optional<ObjectKey> KeyOf(JsonView object, const Resource& resource) {
  ObjectKey key = {object["metadata"]["namespace"].Text(), object["metadata"]["name"].Text()};
  const bool placed = resource.namespaced ? config::IsDnsLabel(key.ns) : key.ns.empty();
  if (!placed || key.name.empty()) return std::nullopt;
  return key;
}

ApiFailure ToFailure(JsonView status) {
  return {.code = status["code"].Count(),
          .message = status["message"].Text(),
          .retry_after_seconds = status["details"]["retryAfterSeconds"].Count()};
}

}  // namespace

absl::StatusOr<ListPage> DecodePage(std::string_view body, ObjectTable& table) {
  constexpr int kItemDepth = 2;
  ListPage page;
  // Each item is dropped as soon as it has been read, so that a page never becomes one tree.
  const Json document = ParseJson(body, [&](int depth, Json::parse_event_t event, Json& item) {
    if (depth != kItemDepth || event != Json::parse_event_t::object_end) {
      return IsWorthKeeping(depth, event, item);
    }
    if (std::optional<ObjectKey> key = KeyOf(JsonView(item), table.resource())) {
      table.Put(*key, JsonView(item));
      page.keys.push_back(*std::move(key));
    }
    return false;
  });
  const JsonView list(document);
  page.version = list["metadata"]["resourceVersion"].Text();
  page.next = list["metadata"]["continue"].Text();
  const std::string kind = fmt::format("{}List", table.resource().kind);
  if (list["kind"].Text() != kind || page.version.empty()) {
    return Invalid("the answer is not a {}: {}", kind, Quote(body.substr(0, 80)));
  }
  return page;
}

ApiFailure DecodeFailure(std::string_view body) { return ToFailure(JsonView(ParseJson(body))); }

absl::StatusOr<WatchEvent> DecodeEvent(std::string_view line, ObjectTable& table) {
  const Json document = ParseJson(line);
  const JsonView object = JsonView(document)["object"];
  const std::string type = JsonView(document)["type"].Text();
  if (type == "ERROR") return WatchEvent{.failure = ToFailure(object)};

  const std::string version = object["metadata"]["resourceVersion"].Text();
  const bool change = type == "ADDED" || type == "MODIFIED" || type == "DELETED";
  if (version.empty() || (!change && type != "BOOKMARK")) {
    return Invalid("the answer is not a watch event: {}", Quote(line.substr(0, 80)));
  }
  if (const auto key = change ? KeyOf(object, table.resource()) : std::nullopt) {
    if (type == "DELETED") table.Erase(*key);
    if (type != "DELETED") table.Put(*key, object);
  }
  return WatchEvent{.version = version};
}

}  // namespace sloprobe::monitor
