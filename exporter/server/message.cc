#include "exporter/server/message.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

constexpr std::array<std::pair<absl::StatusCode, int>, 5> kApiStatuses = {{
    {absl::StatusCode::kInvalidArgument, 400},
    {absl::StatusCode::kPermissionDenied, 403},
    {absl::StatusCode::kNotFound, 404},
    {absl::StatusCode::kAlreadyExists, 409},
    {absl::StatusCode::kUnavailable, 503},
}};

}  // namespace

std::optional<std::string_view> Request::Parameter(std::string_view name) const {
  for (const auto& [key, value] : query) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::optional<std::string_view> Request::Header(std::string_view name) const {
  return FindHeader(headers, name);
}

std::optional<std::string_view> FindHeader(const Fields& headers, std::string_view name) {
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

std::string QueryText(const Fields& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    text +=
        fmt::format("{}{}={}", text.empty() ? '?' : '&', PercentEncode(name), PercentEncode(value));
  }
  return text;
}

absl::Status ReadSwitch(std::string_view name, std::string_view text, bool& into) {
  into = text == "true" || text == "1";
  if (into || text == "false" || text == "0") return absl::OkStatus();
  return AboutField(name, Invalid("{} must be true or false, not {}", name, Quote(text)));
}

Response ErrorResponse(int status, std::string_view message) {
  return {.status = status, .body = fmt::format("{}\n", message)};
}

Response ApiError(const absl::Status& error) {
  Response response = ErrorResponse(503, Message(error));
  for (const auto& [code, status] : kApiStatuses) {
    if (error.code() == code) response.status = status;
  }
  const std::string field = FieldOf(error);
  response.headers = {{"Sloprobe-Error", field.empty() ? "request" : field},
                      {"X-Content-Type-Options", "nosniff"}};
  return response;
}

std::optional<absl::Status> ApiErrorIn(const Response& response) {
  const std::optional<std::string_view> field = FindHeader(response.headers, "Sloprobe-Error");
  for (const auto& [code, status] : kApiStatuses) {
    if (!field || response.status != status) continue;
    return AboutField(*field, absl::Status(code, std::string(Trim(response.body))));
  }
  return std::nullopt;
}

}  // namespace sloprobe::exporter
