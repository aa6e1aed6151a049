#include "exporter/blackbox/history_pages.h"

#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "exporter/blackbox/probe_series.h"

namespace sloprobe::exporter {
namespace {

constexpr std::string_view kProbesPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Recent probes - sloprobe</title>
<link rel="stylesheet" href="probes.css">
<nav><a href="./">Status</a> <a href="metrics">Metrics</a> <a href="config">Configuration</a></nav>
<h1>Recent probes</h1>
{}
</html>
)";

std::string FormatHistoryRow(const ProbeRecord& record) {
  constexpr std::array kOutcomes = {"Success", "Failure", "Unknown", "Overloaded", "Denied"};
  const prober::ProbeResult& result = record.result;
  return fmt::format(
      "<tr><td>{}<td>{}<td>{}<td class=\"{}\">{}<td>{:.1f} ms<td>{}"
      "<td><a href=\"logs?id={}\">Logs</a>\n",
      FormatTime(std::chrono::floor<std::chrono::seconds>(record.started)),
      EscapeHtml(record.module->name), EscapeHtml(RedactUrl(record.target.Reveal())),
      result.success() ? "good" : "bad", kOutcomes.at(static_cast<size_t>(result.outcome)),
      ToSeconds(result.duration) * 1000, EscapeHtml(result.error), record.id);
}

// People copy the target from the page, where it is redacted.
bool IsProbeOf(const ProbeRecord& record, std::string_view target, std::string_view module) {
  const std::string& probed = record.target.Reveal();
  return (module.empty() || module == record.module->name) &&
         (target == probed || target == RedactUrl(probed));
}

}  // namespace

Response AnswerLogs(const ProbeHistory& history, const Request& request) {
  const int64_t id = ParseInteger(request.Parameter("id").value_or("")).value_or(-1);
  const std::string_view target = request.Parameter("target").value_or("");
  const std::string_view module = request.Parameter("module").value_or("");
  const bool by_id = id >= 0;
  if (!by_id && target.empty()) {
    return ErrorResponse(400, "Probe id or target must be defined as http query parameters");
  }
  if (by_id && !target.empty()) {
    return ErrorResponse(400, "Probe id and target can't be defined at the same time");
  }
  if (by_id && !module.empty()) {
    return ErrorResponse(400,
                         "Probe module filter only works in conjunction with target parameter");
  }

  for (const ProbeHistory::Entry& record : history.NewestFirst()) {
    if (by_id ? std::cmp_equal(record->id, id) : IsProbeOf(*record, target, module)) {
      return {.body = FormatDebugText(*record, FormatProbeSeries(*record))};
    }
  }
  return ErrorResponse(404, by_id ? "Probe id not found" : "Probe target not found");
}

Response AnswerProbesPage(const ProbeHistory& history) {
  std::string rows;
  for (const ProbeHistory::Entry& record : history.NewestFirst()) rows += FormatHistoryRow(*record);
  const std::string content =
      rows.empty() ? "<p>No call of <code>/probe</code> is on record.</p>"
                   : "<table>\n<tr><th>Time<th>Module<th>Target<th>Result<th>Took<th>Cause<th>\n" +
                         rows + "</table>";
  return {.content_type = "text/html; charset=utf-8",
          .headers = {{"Content-Security-Policy", "default-src 'none'; style-src 'self'"}},
          .body = fmt::format(kProbesPage, content)};
}

Response AnswerProbesStyle() {
  return {.content_type = "text/css; charset=utf-8", .body = R"(
body { font: 15px/1.5 system-ui, sans-serif; margin: 1.5rem; }
nav a { margin-right: 1rem; }
table { border-collapse: collapse; }
th, td { border-bottom: 1px solid #8884; padding: 0.3rem 1rem 0.3rem 0; text-align: left; }
td:nth-child(3), td:nth-child(6) { overflow-wrap: anywhere; }
.good { color: #2a8f4b; }
.bad { color: #d8433b; font-weight: 600; }
)"};
}

}  // namespace sloprobe::exporter
