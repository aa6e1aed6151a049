#include "exporter/report/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "base/run_id.h"
#include "base/text.h"
#include "config/rulebook.h"
#include "exporter/api_response.h"
#include "exporter/fleet/fleet_list.h"
#include "exporter/status/target_filter.h"
#include "slo/derived/derived_copies.h"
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
  bool of_fleet = false;
  slo::Quorum quorum = slo::Quorum::kAny;
};

absl::StatusOr<ReportQuery> ReadReportQuery(const Request& request) {
  absl::Status status = request.CheckParameters(
      {"month", "from", "to", "window", "timezone", "target", "label", "search", "state", "alert",
       "blocked_by", "group_by", "group-by", "format", "download", "check", "scope", "quorum"});
  const auto text = [&](std::string_view name, std::string_view fallback = "") {
    return std::string(request.Parameter(name).value_or(fallback));
  };
  ReportQuery query = {.span = {text("month"), text("from"), text("to"), text("timezone")},
                       .group_by = std::string(Trim(text("group_by", text("group-by")))),
                       .format = text("format", "json")};
  status.Update(ReadSwitch("window", text("window", "false"), query.span.window));
  status.Update(ReadSwitch("download", text("download", "false"), query.download));
  status.Update(ReadSwitch("check", text("check", "false"), query.check_only));
  const absl::StatusOr<std::optional<bool>> of_fleet = AsksForFleet(request);
  const absl::StatusOr<slo::Quorum> quorum = slo::ParseQuorum(text("quorum", "any"));
  status.Update(of_fleet.status());
  status.Update(quorum.status());
  for (const auto& [name, value] : request.query) {
    if (name == "target") query.targets.push_back(value);
    if (TargetFilter::Takes(name)) status.Update(query.filter.Set(name, value));
  }
  if (!status.ok()) return status;
  query.of_fleet = of_fleet->value_or(false);
  query.quorum = *quorum;
  return query;
}

std::set<std::string> NamesThatMatch(const TargetFilter& filter, const slo::Directory& directory,
                                     WallTime now) {
  std::set<std::string> names;
  const slo::Directory::Snapshot tracked = directory.All();
  for (const auto& [listing, history] : *tracked) {
    if (filter.Matches(*listing) && filter.Matches(history->Lock()->TakeGlance(now)))
      names.insert(listing->name);
  }
  return names;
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

// A report on one shard still needs the members and parents that others have.
class RelativesInFleet {
 public:
  explicit RelativesInFleet(const HistoryParts& parts) : parts_(parts) {}

  slo::CopySource& operator()() {
    conversation_ = parts_.fleet.CallRoll();
    return copies_.emplace(parts_, *conversation_);
  }

 private:
  const HistoryParts& parts_;
  std::unique_ptr<Conversation> conversation_;
  std::optional<FleetCopies> copies_;
};

Response AnswerReport(const Request& request, const HistoryParts& parts, WallTime now) {
  const absl::StatusOr<ReportQuery> query = ReadReportQuery(request);
  if (!query.ok()) return ApiError(query.status());
  const absl::StatusOr<slo::SpanChoice> span = slo::SpanChoice::Parse(query->span, now);
  if (!span.ok()) return ApiError(span.status());
  const absl::StatusOr<slo::ReportFormat> format = slo::FindReportFormat(query->format);
  if (!format.ok()) return ApiError(format.status());

  const std::unique_ptr<Conversation> fleet = query->of_fleet ? parts.fleet.CallRoll() : nullptr;
  const bool alone =
      !fleet || (fleet->roll().members().size() == 1 && fleet->roll().absences().missing.empty());
  std::unique_ptr<slo::CopySource> stored =
      std::make_unique<slo::RegistryCopies>(parts.registry, RunId());
  if (!alone) stored = std::make_unique<FleetCopies>(parts, *fleet);
  const slo::Rulebook rulebook = config::MakeRulebook(*parts.monitor.config(), {});
  RelativesInFleet relatives(parts);
  slo::DerivedCopies::Options options = {.quorum = query->quorum, .now = now};
  if (!fleet && parts.fleet.shard().count > 1) {
    if (parts.fleet.has_peers()) options.wider = std::ref(relatives);
    if (!parts.fleet.has_peers()) options.unread = {{"the other shards"}, false};
  }
  slo::DerivedCopies source(*stored, rulebook, std::move(options));
  slo::ReportRequest asked = {.span = *span,
                              .targets = query->targets,
                              .labels = query->filter.labels(),
                              .group_by = query->group_by,
                              .charts = format->has_charts,
                              .quorum = query->quorum};
  // Labels choose among all histories, but the rest of a filter only among those that are tracked.
  if (const std::string words = query->filter.Describe(); !words.empty()) {
    asked.shortlist = {alone ? NamesThatMatch(query->filter, parts.registry.directory(), now)
                             : NamesInFleet(*fleet, request),
                       words};
  }
  if (query->check_only) {
    const absl::Status status = slo::ChooseSubjects(source, rulebook, asked).status();
    return WithAbsences(status.ok() ? Response{.status = 204} : ApiError(status),
                        source.absences());
  }
  const absl::StatusOr<slo::Report> report = slo::MakeReport(source, rulebook, asked);
  return WithAbsences(
      report.ok() ? ReportResponse(*report, *format, query->download) : ApiError(report.status()),
      source.absences());
}

}  // namespace

void AddReportRoutes(Router& router, const HistoryParts& parts, const Clock& clock) {
  router.Add("/api/v1/report", Pace::kSlow, [parts, &clock](const Request& request) {
    Response response = AnswerReport(request, parts, clock.Now());
    if (response.body.size() >= kLargeAnswer) ReturnFreeMemory();
    return response;
  });
}

}  // namespace sloprobe::exporter
