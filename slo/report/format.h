#ifndef SLOPROBE_SLO_REPORT_FORMAT_H_
#define SLOPROBE_SLO_REPORT_FORMAT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

// For people.
std::string FormatTable(const Report& report);
std::string FormatMarkdown(const Report& report);
std::string FormatHtml(const Report& report);

// For programs. The columns and fields are a promise: add, but never rename.
std::string FormatCsv(const Report& report);
std::string FormatJson(const Report& report);

struct ReportFormat {
  std::string_view name;
  std::string_view content_type;
  std::string_view extension;
  std::string (*write)(const Report&);
  bool has_charts = false;
};

// By "table", "markdown", "html", "csv" or "json".
absl::StatusOr<ReportFormat> FindReportFormat(std::string_view name);

// Such as "slo-report-team-shop-2026-11.html". Of ASCII it has only letters, digits, "-" and the
// one dot.
std::string FileNameOf(const Report& report, const ReportFormat& format);

// Why an outage began, or "unknown" for one that was imported.
std::string_view ReasonOf(const Outage& outage);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_FORMAT_H_
