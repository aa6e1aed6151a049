#ifndef SLOPROBE_SLO_REPORT_FORMAT_H_
#define SLOPROBE_SLO_REPORT_FORMAT_H_

#include <optional>
#include <string>
#include <string_view>

#include "slo/report/report.h"

namespace sloprobe::slo {

// For people.
std::string FormatTable(const Report& report);
std::string FormatMarkdown(const Report& report);

// For programs. The columns and fields are a promise: add, but never rename.
std::string FormatCsv(const Report& report);
std::string FormatJson(const Report& report);

struct ReportFormat {
  std::string_view name;
  std::string_view content_type;
  std::string (*write)(const Report&);
};

// By "table", "markdown", "csv" or "json".
std::optional<ReportFormat> FindReportFormat(std::string_view name);

// Why an outage began, or "unknown" for one that was imported.
std::string_view ReasonOf(const Outage& outage);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_FORMAT_H_
