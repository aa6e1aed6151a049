#include "exporter/status/status_routes.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "exporter/status/api_json.h"
#include "exporter/status/badge.h"
#include "exporter/status/target_query.h"

namespace sloprobe::embedded {
extern const std::string_view status_index_html, status_icon_svg, status_style_css, status_app_js,
    status_charts_js, status_detail_js, status_dom_js, status_format_js, status_list_js,
    status_parts_js;
}  // namespace sloprobe::embedded

namespace sloprobe::exporter {
namespace {

constexpr std::string_view kBadgeFolder = "/badge/";
constexpr std::string_view kBadgeSuffix = ".svg";
constexpr std::string_view kSvgType = "image/svg+xml";
constexpr std::string_view kJsonType = "application/json";

Response Fresh(std::string_view content_type, std::string body) {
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

Response NotTracked(std::string_view name) {
  return ErrorResponse(404, fmt::format("no target named {} is tracked here", Quote(name)));
}

// What the routes answer from.
struct StatusParts {
  const slo::Directory& directory() const { return registry.directory(); }
  StatusSources sources() const {
    return {registry, [this](std::string_view name) { return monitor.Find(name); }};
  }

  const slo::SeriesRegistry& registry;
  const monitor::Monitor& monitor;
};

Response FreshJson(absl::StatusOr<std::string> json) {
  return json.ok() ? Fresh(kJsonType, *std::move(json))
                   : ErrorResponse(503, Message(json.status()));
}

Response AnswerTargets(const Request& request, const StatusParts& parts, WallTime now) {
  const absl::StatusOr<TargetQuery> query = ParseTargetQuery(request);
  if (!query.ok()) return ErrorResponse(400, Message(query.status()));
  // Asking the monitor first waits out a reload that is under way.
  const std::vector<monitor::SkippedTarget> skipped = parts.monitor.Skipped();
  const TargetPage page = SelectTargets(parts.directory().All(), *query, now);
  return FreshJson(
      TargetPageJson(parts.sources(), page, *query, skipped, parts.monitor.Mistakes(), now));
}

Response AnswerTarget(const Request& request, const StatusParts& parts, WallTime now) {
  const std::optional<std::string_view> name = request.Parameter("name");
  if (!name) return ErrorResponse(400, "the name parameter is missing");
  const std::optional<slo::ListedHistory> listed = parts.directory().Find(*name);
  return listed ? FreshJson(TargetDetailJson(parts.sources(), *listed, now)) : NotTracked(*name);
}

Response AnswerBadge(const Request& request, const StatusParts& parts, WallTime now) {
  std::string_view name = std::string_view(request.path).substr(kBadgeFolder.size());
  if (!name.ends_with(kBadgeSuffix)) return ErrorResponse(404, "a badge is at /badge/NAME.svg");
  name.remove_suffix(kBadgeSuffix.size());
  const std::optional<slo::ListedHistory> listed = parts.directory().Find(name);
  if (!listed) return NotTracked(name);
  absl::StatusOr<std::string> svg =
      DrawBadge(*listed->history->Lock(), request.Parameter("show").value_or("availability"), now);
  return svg.ok() ? Fresh(kSvgType, *std::move(svg)) : ErrorResponse(400, Message(svg.status()));
}

void AddPageFiles(Router& router) {
  const auto add = [&](std::string path, std::string_view type, std::string_view content) {
    router.Add(std::move(path), Pace::kInstant,
               [=](const Request&) { return Fresh(type, std::string(content)); });
  };
  constexpr std::string_view kScript = "text/javascript; charset=utf-8";
  add("/", "text/html; charset=utf-8", embedded::status_index_html);
  add("/static/icon.svg", kSvgType, embedded::status_icon_svg);
  add("/static/style.css", "text/css; charset=utf-8", embedded::status_style_css);
  add("/static/app.js", kScript, embedded::status_app_js);
  add("/static/charts.js", kScript, embedded::status_charts_js);
  add("/static/detail.js", kScript, embedded::status_detail_js);
  add("/static/dom.js", kScript, embedded::status_dom_js);
  add("/static/format.js", kScript, embedded::status_format_js);
  add("/static/list.js", kScript, embedded::status_list_js);
  add("/static/parts.js", kScript, embedded::status_parts_js);
}

}  // namespace

void AddStatusRoutes(Router& router, const slo::SeriesRegistry& registry,
                     const monitor::Monitor& monitor, const Clock& clock) {
  const StatusParts parts = {registry, monitor};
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
