#include "exporter/report/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/field_error.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/report/rulebook.h"
#include "exporter/status/target_filter.h"
#include "slo/report/format.h"
#include "slo/report/report.h"

namespace sloprobe::exporter {
namespace {

// Making an answer of this size leaves a megabyte or so of small allocations freed.
constexpr size_t kLargeAnswer = size_t{256} << 10;

struct ReportQuery {
  slo::SpanRequest span;
  TargetFilter filter;
  std::vector<std::string> targets;
  std::string group_by;
  std::string format = "json";
  bool download = false;
  bool check_only = false;
};

absl::Status ReadSwitch(std::string_view name, std::string_view text, bool& into) {
  into = text == "true" || text == "1";
  if (into || text == "false" || text == "0") return absl::OkStatus();
  return AboutField(name, Invalid("{} must be true or false, not {}", name, Quote(text)));
}

absl::StatusOr<ReportQuery> ReadReportQuery(const Request& request) {
  absl::Status status = request.CheckParameters(
      {"month", "from", "to", "window", "timezone", "target", "label", "search", "state", "alert",
       "group_by", "group-by", "format", "download", "check"});
  const auto text = [&](std::string_view name, std::string_view fallback = "") {
    return std::string(request.Parameter(name).value_or(fallback));
  };
  ReportQuery query = {.span = {text("month"), text("from"), text("to"), text("timezone")},
                       .group_by = std::string(Trim(text("group_by", text("group-by")))),
                       .format = text("format", "json")};
  status.Update(ReadSwitch("window", text("window", "false"), query.span.window));
  status.Update(ReadSwitch("download", text("download", "false"), query.download));
  status.Update(ReadSwitch("check", text("check", "false"), query.check_only));
  for (const auto& [name, value] : request.query) {
    if (name == "target") query.targets.push_back(value);
    if (TargetFilter::Takes(name)) status.Update(query.filter.Set(name, value));
  }
  if (!status.ok()) return status;
  return query;
}

// Labels choose among all histories, but the rest of a filter only among those that are tracked.
std::optional<slo::ReportRequest::Shortlist> ShortlistOf(
    const TargetFilter& filter, const std::vector<slo::ListedHistory>& tracked, WallTime now) {
  slo::ReportRequest::Shortlist shortlist = {.words = filter.Describe()};
  if (shortlist.words.empty()) return std::nullopt;
  for (const auto& [listing, history] : tracked) {
    if (filter.Matches(*listing) && filter.Matches(history->Lock()->TakeGlance(now))) {
      shortlist.names.insert(listing->name);
    }
  }
  return shortlist;
}

// The plain name is for clients that do not read RFC 6266's other one.
std::string ContentDisposition(const std::string& file_name, bool download) {
  std::string plain = file_name;
  std::ranges::replace_if(plain, [](char c) { return static_cast<unsigned char>(c) > '~'; }, '_');
  return fmt::format(R"({}; filename="{}"; filename*=UTF-8''{})",
                     download ? "attachment" : "inline", plain, PercentEncode(file_name));
}

Response ReportResponse(const slo::Report& report, const slo::ReportFormat& format, bool download) {
  return {
      .content_type = std::string(format.content_type),
      .headers =
          {{"Cache-Control", "no-cache"},
           {"Content-Disposition", ContentDisposition(FileNameOf(report, format), download)},
           {"Content-Security-Policy",
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"},
           {"X-Content-Type-Options", "nosniff"}},
      .body = format.write(report)};
}

Response AnswerReport(const Request& request, const monitor::Monitor& monitor,
                      const slo::SeriesRegistry& registry, WallTime now) {
  const absl::StatusOr<ReportQuery> query = ReadReportQuery(request);
  if (!query.ok()) return ApiError(query.status());
  const absl::StatusOr<slo::SpanChoice> span = slo::SpanChoice::Parse(query->span, now);
  if (!span.ok()) return ApiError(span.status());
  const absl::StatusOr<slo::ReportFormat> format = slo::FindReportFormat(query->format);
  if (!format.ok()) return ApiError(format.status());

  const slo::Directory::Snapshot tracked = registry.directory().All();
  slo::Rulebook rulebook = MakeRulebook(*monitor.config(), {});
  for (const auto& [listing, history] : *tracked) {
    rulebook.targets.emplace(listing->name, history->Lock()->rules());
  }
  const slo::ReportRequest asked = {*span,
                                    query->targets,
                                    query->filter.labels(),
                                    ShortlistOf(query->filter, *tracked, now),
                                    query->group_by,
                                    format->has_charts};
  if (query->check_only) {
    const absl::Status status = slo::ChooseSubjects(registry, rulebook, asked).status();
    return status.ok() ? Response{.status = 204} : ApiError(status);
  }
  const absl::StatusOr<slo::Report> report = slo::MakeReport(registry, rulebook, asked);
  return report.ok() ? ReportResponse(*report, *format, query->download)
                     : ApiError(report.status());
}

}  // namespace

void AddReportRoutes(Router& router, const monitor::Monitor& monitor,
                     const slo::SeriesRegistry& registry, const Clock& clock) {
  router.Add("/api/v1/report", Pace::kSlow, [&monitor, &registry, &clock](const Request& request) {
    Response response = AnswerReport(request, monitor, registry, clock.Now());
    if (response.body.size() >= kLargeAnswer) ReturnFreeMemory();
    return response;
  });
}

}  // namespace sloprobe::exporter
