#include "exporter/maintenance/window_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "base/field_error.h"
#include "base/nearest.h"
#include "base/status.h"
#include "base/text.h"
#include "base/text_decoder.h"
#include "config/target_rules.h"
#include "exporter/status/json_values.h"

namespace sloprobe::exporter {
namespace {

constexpr size_t kLongestParseError = 200;
constexpr size_t kLongestId = 64;
constexpr size_t kLongestReason = 500;
constexpr size_t kLongestAuthor = 100;
constexpr size_t kMostTargets = 500;
constexpr size_t kMostLabels = 20;
// These two mostly catch a mistyped year or month, which would excuse a great deal.
constexpr Millis kLongestDeclared = std::chrono::days(92);
constexpr Millis kFarthestStart = std::chrono::days(400);

constexpr std::array<std::string_view, 7> kWindowFields = {"reason", "targets", "labels", "from",
                                                           "to",     "for",     "author"};

absl::StatusOr<std::string> TextIn(const Json& value) {
  if (!value.is_string()) return Invalid("must be text, but is of the type {}", value.type_name());
  return std::string(Trim(value.get_ref<const std::string&>()));
}

absl::Status ReadTargets(const Json& value, std::vector<std::string>& targets) {
  if (!value.is_array()) return Invalid(R"(must be a list of names, such as ["checkout"])");
  if (value.size() > kMostTargets) return Invalid("holds more than {}; use labels", kMostTargets);
  std::set<std::string> names;
  for (const Json& item : value) {
    const absl::StatusOr<std::string> name = TextIn(item);
    if (!name.ok()) return Invalid("each name {}", Message(name.status()));
    names.insert(*name);
  }
  targets.assign(names.begin(), names.end());
  return absl::OkStatus();
}

absl::Status ReadLabels(const Json& value, Labels& labels) {
  if (!value.is_object()) return Invalid(R"(must be an object, such as {{"team": "shop"}})");
  if (value.size() > kMostLabels) return Invalid("holds more than {}", kMostLabels);
  for (const auto& [name, item] : value.items()) {
    const absl::StatusOr<std::string> text = TextIn(item);
    if (!text.ok() || text->empty()) return Invalid("{} needs the text to match", Quote(name));
    if (absl::Status set = config::SetLabel(labels, name, *text); !set.ok()) return set;
  }
  return absl::OkStatus();
}

absl::Status ReadWindowField(std::string_view name, const Json& value, WindowRequest& request) {
  if (name == "targets") return ReadTargets(value, request.targets);
  if (name == "labels") return ReadLabels(value, request.labels);
  const absl::StatusOr<std::string> text = TextIn(value);
  if (!text.ok()) return text.status();
  if (name == "for") {
    const absl::StatusOr<Duration> length = config::ParsePositiveDuration(*text);
    if (length.ok()) request.length = std::chrono::ceil<Millis>(*length);
    return length.status();
  }
  if (name == "from" || name == "to") {
    const absl::StatusOr<WallTime> time = ParseTime(*text);
    if (time.ok()) (name == "from" ? request.from : request.to) = *time;
    return time.status();
  }
  (name == "reason" ? request.reason : request.author) = *text;
  return absl::OkStatus();
}

absl::Status CheckWhole(const WindowRequest& request) {
  if (request.reason.empty()) return AboutField("reason", Invalid("reason: is required"));
  if (request.reason.size() > kLongestReason) {
    return AboutField("reason", Invalid("reason: is over {} bytes long", kLongestReason));
  }
  if (request.targets.empty() && request.labels.empty()) {
    return AboutField(
        "targets",
        Invalid("give targets or labels; only the configuration can excuse every target"));
  }
  if (request.to.has_value() == request.length.has_value()) {
    return AboutField("to", Invalid(R"(give either "to", a time, or "for", such as "10m")"));
  }
  return absl::OkStatus();
}

slo::TimeRange RangeAskedAt(const WindowRequest& request, WallTime now) {
  const WallTime from = request.from.value_or(now);
  return {from, request.to ? *request.to : from + *request.length};
}

}  // namespace

absl::StatusOr<WindowRequest> WindowRequest::Parse(std::string_view json) {
  std::string text;
  const absl::Status decoded = TextDecoder(TextDecoder::kUtf8).Decode(json, true, text);
  if (!decoded.ok()) return Invalid("the body: {}", Message(decoded));
  Json body;
  std::string fault;
  try {
    body = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // After a code in brackets.
    fault = fmt::format(": {}", Quote(what.substr(what.find(' ') + 1, kLongestParseError)));
  }
  if (!body.is_object()) {
    return Invalid(
        R"(the body must be a JSON object, such as {{"reason": "deploy", "targets": ["checkout"], "for": "10m"}}{})",
        fault);
  }
  WindowRequest request;
  for (const auto& [name, value] : body.items()) {
    if (std::ranges::count(kWindowFields, name) == 0) {
      return Invalid("unknown field {}{}", Quote(name), DidYouMean(name, kWindowFields));
    }
    const absl::Status status =
        value.is_null() ? absl::OkStatus() : ReadWindowField(name, value, request);
    if (!status.ok()) return AboutField(name, Invalid("{}: {}", name, Message(status)));
  }
  if (absl::Status whole = CheckWhole(request); !whole.ok()) return whole;
  return request;
}

absl::StatusOr<slo::DeclaredWindow> WindowRequest::ToWindow(std::string id,
                                                            const std::string& sender,
                                                            WallTime now) const {
  const slo::TimeRange range = RangeAskedAt(*this, now);
  const char* const end_field = to ? "to" : "for";
  if (std::chrono::abs(range.from - now) > kFarthestStart) {
    return AboutField("from", Invalid("from: {} is more than {} from now", FormatTime(range.from),
                                      FormatDuration(kFarthestStart)));
  }
  if (range.empty()) {
    return AboutField(end_field, Invalid("to ({}) must be after from ({})", FormatTime(range.to),
                                         FormatTime(range.from)));
  }
  if (range.length() > kLongestDeclared) {
    return AboutField(end_field, Invalid("{}: a window lasts at most {}", end_field,
                                         FormatDuration(kLongestDeclared)));
  }
  const absl::StatusOr<std::string> by = Signatory(author, sender);
  if (!by.ok()) return by.status();
  return slo::DeclaredWindow{std::move(id), reason, targets, labels, range, {now, *by}};
}

bool WindowRequest::Repeats(const slo::DeclaredWindow& window) const {
  return reason == window.reason && targets == window.targets && labels == window.labels &&
         RangeAskedAt(*this, window.planned.from) == window.planned;
}

absl::Status CheckWindowId(std::string_view id) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  // Clients take dots alone for a step in the path.
  const bool has_more_than_dots = id.find_first_not_of('.') != std::string_view::npos;
  if (has_more_than_dots && id.size() <= kLongestId && std::ranges::all_of(id, is_allowed))
    return absl::OkStatus();
  return AboutField(
      "id", Invalid("an ID is 1 to {} letters, digits, dots, dashes and underscores", kLongestId));
}

absl::StatusOr<std::string> Signatory(std::string_view author, const std::string& sender) {
  if (author.size() > kLongestAuthor)
    return AboutField("author", Invalid("author: is over {} bytes long", kLongestAuthor));
  return ToValidUtf8(author.empty() ? sender : fmt::format("{} via {}", author, sender));
}

}  // namespace sloprobe::exporter
