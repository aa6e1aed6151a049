#include "slo/report/format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {
namespace {

constexpr size_t kLongestScopeInFileName = 80;

// Beyond ASCII's, these lead the controls, the marks that reverse text, and most punctuation.
bool LeadsPunctuation(char byte) { return byte == '\xC2' || byte == '\xE2'; }
bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string FileNamePart(std::string_view text) {
  text = text.substr(0, kLongestScopeInFileName);
  std::string part;
  bool keeps = false;
  for (const char c : text.substr(0, FindInvalidUtf8(text))) {
    if (!ContinuesCharacter(c))
      keeps = absl::ascii_isascii(c) ? absl::ascii_isalnum(c) : !LeadsPunctuation(c);
    if (keeps) {
      part += c;
    } else if (!part.empty() && part.back() != '-') {
      part += '-';
    }
  }
  return part.empty() || part.back() == '-' ? part : part + '-';
}

std::string DatesOf(const Report& report) {
  // Where zones differ, each SLO has the same dates in its own.
  const Span& span =
      report.slos.empty() || report.span.window ? report.span : report.slos.front().span;
  const auto date = [&](WallTime time) { return LocalTime(time, span.zone, "%Y-%m-%d"); };
  if (span.window) return "as-of-" + date(span.now);
  if (const std::optional<absl::CivilMonth> month = MonthOf(span))
    return absl::FormatCivilTime(*month);
  const std::string first = date(span.range.from);
  const std::string last = date(span.range.to - Millis(1));
  return first == last ? first : fmt::format("{}-to-{}", first, last);
}

}  // namespace

absl::StatusOr<ReportFormat> FindReportFormat(std::string_view name) {
  constexpr std::array<ReportFormat, 5> kFormats = {{
      {"table", "text/plain; charset=utf-8", "txt", FormatTable},
      {"markdown", "text/markdown; charset=utf-8", "md", FormatMarkdown},
      {"html", "text/html; charset=utf-8", "html", FormatHtml, true},
      {"csv", "text/csv; charset=utf-8", "csv", FormatCsv},
      {"json", "application/json", "json", FormatJson},
  }};
  const auto* format = std::ranges::find(kFormats, name, &ReportFormat::name);
  if (format != kFormats.end()) return *format;
  return AboutField("format",
                    Invalid("format: {} is not json, csv, html, markdown or table", Quote(name)));
}

std::string FileNameOf(const Report& report, const ReportFormat& format) {
  return fmt::format("slo-report-{}{}.{}",
                     FileNamePart(fmt::to_string(fmt::join(report.scope, " "))), DatesOf(report),
                     format.extension);
}

std::string_view ReasonOf(const Outage& outage) {
  return outage.reason ? Name(*outage.reason) : "unknown";
}

}  // namespace sloprobe::slo
