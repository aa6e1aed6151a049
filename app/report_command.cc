#include "app/report_command.h"

#include <chrono>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "app/history_access.h"
#include "app/output.h"
#include "app/remote_server.h"
#include "base/clock.h"
#include "base/field_error.h"
#include "base/log.h"
#include "base/text.h"
#include "exporter/api_response.h"
#include "slo/report/format.h"
#include "slo/report/report.h"
#include "slo/report/span.h"

namespace sloprobe::app {
namespace {

constexpr auto kPatienceForReport = std::chrono::minutes(15);

absl::StatusOr<slo::ReportRequest> RequestOf(const Flags& flags, const slo::ReportFormat& format) {
  const auto& [month, from, to, timezone, window] = flags.span;
  const absl::StatusOr<slo::SpanChoice> span =
      slo::SpanChoice::Parse({month, from, to, timezone, window}, SystemClock().Now());
  if (!span.ok()) return span.status();
  const absl::StatusOr<LabelFilter> labels = LabelsAskedFor(flags);
  if (!labels.ok()) return labels.status();
  return slo::ReportRequest{.span = *span,
                            .targets = flags.selection.names,
                            .labels = *labels,
                            .group_by = std::string(Trim(flags.report.group_by)),
                            .charts = format.has_charts,
                            .quorum = *slo::ParseQuorum(flags.report.quorum)};
}

// A job must not mail a report that lacks a shard as if all were well.
int PrintReport(std::string_view text, const slo::Absences& absences) {
  const int printed = Print(text);
  WarnOfAbsences(absences);
  return absences.complete ? printed : kExitFailure;
}

// One server makes the report itself, so that its histories need not travel.
int AskForReport(const Flags& flags) {
  exporter::Fields query = {{"month", flags.span.month},
                            {"from", flags.span.from},
                            {"to", flags.span.to},
                            {"timezone", flags.span.timezone},
                            {"window", flags.span.window ? "true" : ""},
                            {"group_by", flags.report.group_by},
                            {"format", flags.report.format},
                            {"quorum", flags.report.quorum},
                            {"scope", "fleet"}};
  std::erase_if(query, [](const auto& field) { return field.second.empty(); });
  for (const std::string& name : flags.selection.names) query.emplace_back("target", name);
  for (const std::string& label : flags.selection.labels) query.emplace_back("label", label);

  const absl::StatusOr<exporter::Response> response =
      AskServer(flags.server, {"/api/v1/report" + exporter::QueryText(query)}, kPatienceForReport);
  if (!response.ok()) return Fail(response.status(), ExitCodeOfRefusal(response.status()));
  if (!exporter::FindHeader(response->headers, "Content-Disposition"))
    return Fail(NotASloprobe(flags.server.urls.front()));
  return PrintReport(response->body, exporter::AbsencesIn(*response));
}

}  // namespace

int RunReport(const Flags& flags) {
  const ScopedLogging logging(flags.log.level, flags.log.format);
  const slo::ReportFormat format = *slo::FindReportFormat(flags.report.format);
  const absl::StatusOr<slo::ReportRequest> request = RequestOf(flags, format);
  if (!request.ok()) return Fail(request.status(), kExitMisuse);
  if (flags.server.urls.size() == 1) return AskForReport(flags);

  absl::StatusOr<slo::Report> report;
  const absl::Status status = ReadHistories(flags, [&](Histories& histories) {
    report = slo::MakeReport(histories.copies, histories.rulebook, *request);
    if (report.ok()) histories.WarnOfLostMaintenance(report->span.range);
    return FieldOf(report.status()).empty() ? report.status() : absl::OkStatus();
  });
  if (!status.ok()) return Fail(status);
  if (!report.ok()) return Fail(report.status(), kExitMisuse);
  return PrintReport(format.write(*report), report->absences);
}

}  // namespace sloprobe::app
