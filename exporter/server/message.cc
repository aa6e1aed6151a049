#include "exporter/server/message.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {

std::optional<std::string_view> Request::Parameter(std::string_view name) const {
  for (const auto& [key, value] : query) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::optional<std::string_view> Request::Header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (EqualsIgnoreCase(key, name)) return value;
  }
  return std::nullopt;
}

absl::Status Request::CheckParameters(std::initializer_list<std::string_view> known) const {
  for (const auto& [name, value] : query) {
    if (std::ranges::find(known, name) == known.end()) {
      return Invalid("unknown parameter {}; there are {}", Quote(name), fmt::join(known, ", "));
    }
  }
  return absl::OkStatus();
}

Response ErrorResponse(int status, std::string_view message) {
  return {.status = status, .body = fmt::format("{}\n", message)};
}

Response ApiError(const absl::Status& error) {
  Response response = ErrorResponse(503, Message(error));
  if (absl::IsInvalidArgument(error)) response.status = 400;
  if (absl::IsNotFound(error)) response.status = 404;
  const std::string field = FieldOf(error);
  response.headers = {{"Sloprobe-Error", field.empty() ? "request" : field},
                      {"X-Content-Type-Options", "nosniff"}};
  return response;
}

}  // namespace sloprobe::exporter
