#include "app/import/prometheus.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::app {
namespace {

constexpr Millis kFirstPage = std::chrono::days(4);
constexpr Millis kShortestPage = std::chrono::minutes(1);
// A page with fewer samples than this makes the next one longer.
constexpr size_t kSmallPage = 50'000;

absl::StatusOr<prober::PrometheusData> AskPrometheus(const prober::HttpGet& get,
                                                     const std::string& path) {
  const absl::StatusOr<prober::HttpAnswer> answer = get(path);
  if (!answer.ok()) return answer.status();
  absl::StatusOr<prober::PrometheusData> data = prober::ReadPrometheusAnswer(*answer);
  if (!absl::IsUnauthenticated(data.status())) return data;
  return absl::UnavailableError(fmt::format(
      "HTTP {}: give credentials with --prometheus.username or --prometheus.bearer-token-file",
      answer->status));
}

}  // namespace

absl::StatusOr<std::string> ParseSelector(std::string_view selector) {
  constexpr std::string_view kMetric = "probe_success";
  std::string_view text = Trim(selector);
  if (text.starts_with(kMetric)) text = Trim(text.substr(kMetric.size()));
  if (text.starts_with('{') && text.ends_with('}')) text = Trim(text.substr(1, text.size() - 2));
  if (text.ends_with(',')) text.remove_suffix(1);
  if (!text.empty() && text.find_first_of("=!") >= text.find_first_of("{(")) {
    return Invalid("--selector: {} is not label matchers, such as {{job=\"blackbox\"}}",
                   Quote(selector));
  }
  return std::string(text);
}

PrometheusReader::PrometheusReader(prober::HttpGet get, std::string matchers, std::string label,
                                   slo::TimeRange range)
    : get_(std::move(get)),
      matchers_(std::move(matchers)),
      label_(std::move(label)),
      range_(range),
      longest_page_(range.length()) {}

absl::StatusOr<std::vector<std::string>> PrometheusReader::Names() {
  const std::string selector = Selector("probe_success", "!=\"\"");
  absl::StatusOr<prober::PrometheusData> data = AskPrometheus(
      get_, fmt::format("/api/v1/label/{}/values?match%5B%5D={}&start={:.3f}&end={:.3f}",
                        PercentEncode(label_), PercentEncode(selector), ToUnixSeconds(range_.from),
                        ToUnixSeconds(range_.to)));
  if (!data.ok()) return data.status();
  if (data->names.empty()) {
    return Invalid("it has no {} from {} to {}", selector, FormatTime(range_.from),
                   FormatTime(range_.to));
  }
  return std::move(data->names);
}

absl::StatusOr<SamplesBySeries> PrometheusReader::Read(const std::string& name) {
  const std::string condition = "=" + Quote(name);
  const absl::StatusOr<PointsBySeries> results = ReadPages(Selector("probe_success", condition));
  if (!results.ok()) return results.status();
  absl::StatusOr<PointsBySeries> durations =
      ReadPages(Selector("probe_duration_seconds", condition));
  if (!durations.ok()) return durations.status();

  SamplesBySeries all;
  for (const auto& [labels, points] : *results) {
    // One scrape gives both metrics one timestamp.
    const std::vector<Point>& lengths = (*durations)[labels];
    std::vector<Sample>& samples = all[labels];
    for (const auto& [time, value] : points) {
      if (value != 0 && value != 1) {
        return Invalid("probe_success is {} at {}; import needs raw samples, not downsampled ones",
                       value, FormatTime(time));
      }
      samples.push_back({time, value == 1});
      const auto length = std::ranges::lower_bound(lengths, time, {}, &Point::time);
      if (length != lengths.end() && length->time == time && length->value >= 0) {
        samples.back().duration = Duration(std::llround(std::min(length->value, 1e9) * 1e9));
      }
    }
  }
  return all;
}

std::string PrometheusReader::Selector(std::string_view metric, std::string_view condition) const {
  return fmt::format("{}{{{}{}{}{}}}", metric, matchers_, matchers_.empty() ? "" : ",", label_,
                     condition);
}

// From the newest back, so that pages have grown long by the time that there is nothing left.
absl::StatusOr<PrometheusReader::PointsBySeries> PrometheusReader::ReadPages(
    const std::string& selector) {
  PointsBySeries points;
  Millis length = std::min(kFirstPage, longest_page_);
  for (WallTime end = range_.to; end > range_.from;) {
    const slo::TimeRange page = range_.Within({end - length, end});
    const absl::StatusOr<size_t> count = ReadPage(selector, page, points);
    if (prober::CallsForSmallerQuestion(count.status()) && page.length() > kShortestPage) {
      length = longest_page_ = page.length() / 2;
      continue;
    }
    if (!count.ok()) return count.status();
    if (*count < kSmallPage) length = std::min(2 * length, longest_page_);
    end = page.from;
  }
  for (auto& [labels, series] : points) {
    std::ranges::sort(series, {}, &Point::time);
    series.erase(std::ranges::unique(series, {}, &Point::time).begin(), series.end());
  }
  return points;
}

absl::StatusOr<size_t> PrometheusReader::ReadPage(const std::string& selector, slo::TimeRange page,
                                                  PointsBySeries& points) {
  // Versions differ on whether a range holds its start, so ask for more and cut it here.
  const std::string query = fmt::format("{}[{}s]", selector, page.length().count() / 1000 + 1);
  absl::StatusOr<prober::PrometheusData> data =
      AskPrometheus(get_, fmt::format("/api/v1/query?query={}&time={:.3f}", PercentEncode(query),
                                      ToUnixSeconds(page.to)));
  if (!data.ok()) return data.status();
  size_t count = 0;
  for (auto& [labels, offered] : data->series) {
    labels.erase("__name__");
    std::vector<Point>& series = points[labels];
    for (const Point& point : offered) {
      // VictoriaMetrics gives out the marker of a series' end, which Prometheus keeps to itself.
      if (!page.Contains(point.time) || std::isnan(point.value)) continue;
      series.push_back(point);
      ++count;
    }
  }
  return count;
}

}  // namespace sloprobe::app
