#include "monitor/discovery/decode.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::monitor {
namespace {

using Json = nlohmann::json;

const Json& Member(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

const Json::array_t& Elements(const Json& object, const char* key) {
  static const Json::array_t kNone;
  const auto* elements = Member(object, key).get_ptr<const Json::array_t*>();
  return elements ? *elements : kNone;
}

std::string AsText(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

std::string TextAt(const Json& object, const char* key) { return AsText(Member(object, key)); }

uint16_t NumberAt(const Json& object, const char* key) {
  const auto* number = Member(object, key).get_ptr<const Json::number_unsigned_t*>();
  return number && *number <= std::numeric_limits<uint16_t>::max() ? *number : 0;
}

Labels TextMapAt(const Json& object, const char* key) {
  Labels map;
  if (const auto* members = Member(object, key).get_ptr<const Json::object_t*>()) {
    for (const auto& [name, value] : *members) map.emplace(name, AsText(value));
  }
  return map;
}

std::vector<NamedPort> PortsAt(const Json& object) {
  std::vector<NamedPort> ports;
  for (const Json& port : Elements(object, "ports")) {
    const uint16_t number = NumberAt(port, "port");
    if (number == 0) continue;
    const std::string protocol = TextAt(port, "protocol");
    ports.push_back({.name = TextAt(port, "name"),
                     .number = number,
                     .tcp = protocol.empty() || protocol == "TCP",
                     .app_protocol = TextAt(port, "appProtocol")});
  }
  return ports;
}

Service ToService(const Json& object) {
  const Json& metadata = Member(object, "metadata");
  const Json& spec = Member(object, "spec");
  Service service{.external_name = TextAt(spec, "type") == "ExternalName",
                  .ports = PortsAt(spec),
                  .annotations = TextMapAt(metadata, "annotations")};
  std::erase_if(service.annotations, [](const auto& annotation) {
    return !annotation.first.starts_with(kAnnotationPrefix) && annotation.first != kPrometheusOptIn;
  });
  if (!service.annotations.empty()) service.labels = TextMapAt(metadata, "labels");
  return service;
}

EndpointSlice ToSlice(const Json& object) {
  const Json& labels = Member(Member(object, "metadata"), "labels");
  EndpointSlice slice{.service = TextAt(labels, std::string(kServiceNameLabel).c_str()),
                      .ports = PortsAt(object)};
  for (const Json& endpoint : Elements(object, "endpoints")) {
    // As in kube-proxy: only the first address counts, names do not, and unstated means ready.
    const Json::array_t& addresses = Elements(endpoint, "addresses");
    if (addresses.empty()) continue;
    const std::optional<IpAddress> address = IpAddress::Parse(AsText(addresses.front()));
    if (!address) continue;
    const Json& ready = Member(Member(endpoint, "conditions"), "ready");
    slice.endpoints.push_back({.pod = TextAt(Member(endpoint, "targetRef"), "name"),
                               .address = *address,
                               .ready = !ready.is_boolean() || ready.get<bool>()});
  }
  return slice;
}

// Names become host names, so nothing but a DNS label may pass for one.
bool IsDnsLabel(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-';
  });
}

std::optional<ApiObject> ToObject(Resource resource, const Json& object) {
  const Json& metadata = Member(object, "metadata");
  ObjectKey key{TextAt(metadata, "namespace"), TextAt(metadata, "name")};
  if (!IsDnsLabel(key.ns)) return std::nullopt;
  if (resource == Resource::kEndpointSlices) return ApiObject{std::move(key), ToSlice(object)};
  if (!IsDnsLabel(key.name)) return std::nullopt;
  return ApiObject{std::move(key), ToService(object)};
}

ApiFailure ToFailure(const Json& status) {
  return {.code = NumberAt(status, "code"),
          .message = TextAt(status, "message"),
          .retry_after_seconds = NumberAt(Member(status, "details"), "retryAfterSeconds")};
}

Json ParseJson(std::string_view text, const Json::parser_callback_t& keep = nullptr) {
  return Json::parse(text, keep, /*allow_exceptions=*/false);
}

}  // namespace

absl::StatusOr<ListPage> DecodePage(Resource resource, std::string_view body) {
  constexpr int kItemDepth = 2;
  ListPage page;
  // Each item is dropped as soon as it has been read, so that a page never becomes one tree.
  const Json list = ParseJson(body, [&](int depth, Json::parse_event_t event, Json& item) {
    if (depth != kItemDepth || event != Json::parse_event_t::object_end) return true;
    if (auto object = ToObject(resource, item)) page.objects.push_back(std::move(*object));
    return false;
  });
  page.version = TextAt(Member(list, "metadata"), "resourceVersion");
  page.next = TextAt(Member(list, "metadata"), "continue");
  const char* kind = resource == Resource::kServices ? "ServiceList" : "EndpointSliceList";
  if (TextAt(list, "kind") != kind || page.version.empty()) {
    return Invalid("the answer is not a {}: {}", kind, Quote(body.substr(0, 80)));
  }
  return page;
}

ApiFailure DecodeFailure(std::string_view body) { return ToFailure(ParseJson(body)); }

absl::StatusOr<WatchEvent> DecodeEvent(Resource resource, std::string_view line) {
  using Type = WatchEvent::Type;
  const Json event = ParseJson(line);
  const Json& object = Member(event, "object");
  const std::string type = TextAt(event, "type");
  if (type == "ERROR") return WatchEvent{.type = Type::kError, .failure = ToFailure(object)};

  const std::string version = TextAt(Member(object, "metadata"), "resourceVersion");
  const bool change = type == "ADDED" || type == "MODIFIED" || type == "DELETED";
  if (version.empty() || (!change && type != "BOOKMARK")) {
    return Invalid("the answer is not a watch event: {}", Quote(line.substr(0, 80)));
  }
  std::optional<ApiObject> changed = change ? ToObject(resource, object) : std::nullopt;
  if (!changed) return WatchEvent{.type = Type::kBookmark, .version = version};
  return WatchEvent{.type = type == "DELETED" ? Type::kDelete : Type::kPut,
                    .version = version,
                    .object = std::move(*changed)};
}

}  // namespace sloprobe::monitor
