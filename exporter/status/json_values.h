#ifndef SLOPROBE_EXPORTER_STATUS_JSON_VALUES_H_
#define SLOPROBE_EXPORTER_STATUS_JSON_VALUES_H_

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "base/time.h"
#include "slo/duration_log.h"

namespace sloprobe::exporter {

// What every answer of the status API is built from. What is not known is null.

using Json = nlohmann::json;

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json TimeOrNull(std::optional<WallTime> time) {
  return time ? Json(FormatTime(*time)) : Json();
}

inline Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

inline Json PercentilesJson(const std::optional<slo::Percentiles>& latency) {
  if (!latency) return {};
  return {{"p50", ToSeconds(latency->p50)},
          {"p95", ToSeconds(latency->p95)},
          {"p99", ToSeconds(latency->p99)}};
}

template <typename Range, typename Convert>
Json ArrayOf(Range&& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : std::forward<Range>(items)) array.push_back(convert(item));
  return array;
}

// An error may quote bytes of a peer that are not UTF-8.
inline std::string Serialise(const Json& json) {
  return EscapeC1Controls(json.dump(-1, ' ', false, Json::error_handler_t::replace)) + "\n";
}

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_JSON_VALUES_H_
