#include "exporter/status/status_routes.h"

#include <fmt/format.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/status/api_json.h"
#include "exporter/status/badge.h"
#include "exporter/status/target_query.h"

namespace sloprobe::embedded {
extern const std::span<const std::pair<std::string_view, std::string_view>> status_page;
}  // namespace sloprobe::embedded

namespace sloprobe::exporter {
namespace {

constexpr std::string_view kBadgeFolder = "/badge/";
constexpr std::string_view kBadgeSuffix = ".svg";
constexpr std::string_view kSvgType = "image/svg+xml";
constexpr std::string_view kJsonType = "application/json";

Response WithPageHeaders(std::string_view content_type, std::string body) {
  return {.content_type = std::string(content_type),
          .headers = {{"Cache-Control", "no-cache"},
                      {"Content-Security-Policy",
                       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                       "connect-src 'self'; base-uri 'none'; form-action 'none'; "
                       "frame-ancestors 'none'; require-trusted-types-for 'script'"},
                      {"Referrer-Policy", "no-referrer"},
                      {"X-Content-Type-Options", "nosniff"}},
          .body = std::move(body)};
}

Response Fresh(std::string_view content_type, absl::StatusOr<std::string> body) {
  return body.ok() ? WithPageHeaders(content_type, *std::move(body)) : ApiError(body.status());
}

Response NotTracked(std::string_view name) {
  return ApiError(AboutField(
      "name", absl::NotFoundError(fmt::format("no target named {} is tracked here", Quote(name)))));
}

// What the routes answer from.
struct StatusParts {
  const slo::Directory& directory() const { return registry.directory(); }
  // Asking the monitor waits out a reload that is under way.
  StatusSources sources() const {
    return {registry, [this](std::string_view name) { return monitor.Find(name); },
            monitor.Skipped(), monitor.Mistakes(), NoticesOf(read_self())};
  }

  const slo::SeriesRegistry& registry;
  const monitor::Monitor& monitor;
  std::function<SelfReadings()> read_self;
};

Response AnswerTargets(const Request& request, const StatusParts& parts, WallTime now) {
  const absl::StatusOr<TargetQuery> query = ParseTargetQuery(request);
  if (!query.ok()) return ApiError(query.status());
  const StatusSources sources = parts.sources();
  const TargetPage page = SelectTargets(*parts.directory().All(), *query, now);
  return Fresh(kJsonType, TargetPageJson(sources, page, *query, now));
}

Response AnswerTarget(const Request& request, const StatusParts& parts, WallTime now) {
  const std::optional<std::string_view> name = request.Parameter("name");
  if (!name) return ApiError(AboutField("name", Invalid("the name parameter is missing")));
  const StatusSources sources = parts.sources();
  const std::optional<slo::ListedHistory> listed = parts.directory().Find(*name);
  return listed ? Fresh(kJsonType, TargetDetailJson(sources, *listed, now)) : NotTracked(*name);
}

Response AnswerBadge(const Request& request, const StatusParts& parts, WallTime now) {
  std::string_view name = std::string_view(request.path).substr(kBadgeFolder.size());
  if (!name.ends_with(kBadgeSuffix))
    return ApiError(absl::NotFoundError("a badge is at /badge/NAME.svg"));
  name.remove_suffix(kBadgeSuffix.size());
  const std::optional<slo::ListedHistory> listed = parts.directory().Find(name);
  if (!listed) return NotTracked(name);
  const std::string_view show = request.Parameter("show").value_or("availability");
  return Fresh(kSvgType, DrawBadge(*listed->history->Lock(), show, now));
}

std::string_view TypeOfPageFile(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? kSvgType : "text/javascript; charset=utf-8";
}

void AddPageFiles(Router& router) {
  for (const auto& file : embedded::status_page) {
    const std::string path =
        file.first == "index.html" ? "/" : fmt::format("/static/{}", file.first);
    router.Add(path, Pace::kInstant, [file](const Request&) {
      return WithPageHeaders(TypeOfPageFile(file.first), std::string(file.second));
    });
  }
}

}  // namespace

void AddStatusRoutes(Router& router, const slo::SeriesRegistry& registry,
                     const monitor::Monitor& monitor, const Clock& clock,
                     std::function<SelfReadings()> read_self) {
  const StatusParts parts = {registry, monitor, std::move(read_self)};
  const auto add = [&](std::string path, auto* answer) {
    router.Add(std::move(path), Pace::kBulk, [parts, &clock, answer](const Request& request) {
      return answer(request, parts, clock.Now());
    });
  };
  add("/api/v1/targets", AnswerTargets);
  add("/api/v1/target", AnswerTarget);
  add(fmt::format("{}*", kBadgeFolder), AnswerBadge);
  AddPageFiles(router);
}

}  // namespace sloprobe::exporter
