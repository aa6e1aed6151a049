#include "app/report_command.h"

#include <string>

#include "app/configured_targets.h"
#include "app/output.h"
#include "base/clock.h"
#include "base/field_error.h"
#include "base/log.h"
#include "base/text.h"
#include "slo/maintenance.h"
#include "slo/report/format.h"
#include "slo/report/report.h"
#include "slo/store/offline.h"

namespace sloprobe::app {
namespace {

// The usual cause is a report that was not given the server's configuration.
void WarnOfLostMaintenance(const slo::SeriesRegistry& registry, const slo::Rulebook& rulebook,
                           slo::TimeRange range) {
  for (const slo::MaintenanceWindow& window :
       slo::Withdrawn(registry.noted_maintenance(), *rulebook.defaults.maintenance, range)) {
    Log(LogLevel::kWarn,
        "the server has a maintenance window that this configuration lacks, so its time counts "
        "here; give the server's --config.file",
        {{"reason", window.reason}});
  }
}

absl::StatusOr<slo::ReportRequest> RequestOf(const Flags& flags, const slo::ReportFormat& format) {
  const auto& [month, from, to, timezone, window] = flags.span;
  const absl::StatusOr<slo::SpanChoice> span =
      slo::SpanChoice::Parse({month, from, to, timezone, window}, SystemClock().Now());
  if (!span.ok()) return span.status();
  slo::ReportRequest request = {.span = *span,
                                .targets = flags.report.targets,
                                .group_by = std::string(Trim(flags.report.group_by)),
                                .charts = format.has_charts};
  for (const std::string& label : flags.report.labels) {
    if (absl::Status added = request.labels.Add(label); !added.ok()) return added;
  }
  return request;
}

}  // namespace

int RunReport(const Flags& flags) {
  const ScopedLogging logging(flags.log.level, flags.log.format);
  const slo::ReportFormat format = *slo::FindReportFormat(flags.report.format);
  const absl::StatusOr<slo::ReportRequest> request = RequestOf(flags, format);
  if (!request.ok()) return Fail(request.status(), kExitMisuse);
  absl::StatusOr<ConfiguredTargets> configured = LoadConfiguredTargets(flags);
  if (!configured.ok()) return Fail(configured.status());
  slo::Rulebook& rulebook = configured->rulebook;
  // The status page judges by the stored rules too.
  if (flags.report.objective_typed && !flags.span.window)
    rulebook.objective = rulebook.defaults.policy->objective;

  absl::StatusOr<slo::Report> report;
  const absl::Status status =
      slo::ViewStore(flags.storage.path, [&](slo::SeriesRegistry& registry) {
        configured->ApplyRenames(registry);
        report = slo::MakeReport(registry, rulebook, *request);
        if (report.ok()) WarnOfLostMaintenance(registry, rulebook, report->span.range);
        return FieldOf(report.status()).empty() ? report.status() : absl::OkStatus();
      });
  if (!status.ok()) return Fail(status);
  if (!report.ok()) return Fail(report.status(), kExitMisuse);
  return Print(format.write(*report));
}

}  // namespace sloprobe::app
