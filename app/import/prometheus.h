#ifndef SLOPROBE_APP_IMPORT_PROMETHEUS_H_
#define SLOPROBE_APP_IMPORT_PROMETHEUS_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "app/import/samples.h"
#include "base/labels.h"
#include "prober/client/prometheus_client.h"
#include "slo/time_range.h"

namespace sloprobe::app {

// By their labels, less the metric's name. The times of each rise.
using SamplesBySeries = std::map<Labels, std::vector<Sample>>;

// The label matchers of `{job="a"}`, `job="a"` or `probe_success{job="a"}`, without the braces.
absl::StatusOr<std::string> ParseSelector(std::string_view selector);

// Reads raw samples of probe_success, one target at a time so that memory stays small.
class PrometheusReader {
 public:
  PrometheusReader(prober::HttpGet get, std::string matchers, std::string label,
                   slo::TimeRange range);

  // The values of the label. Finding none is an error.
  absl::StatusOr<std::vector<std::string>> Names();

  // Every series of one name, with probe_duration_seconds where there is one.
  absl::StatusOr<SamplesBySeries> Read(const std::string& name);

 private:
  using Point = prober::TimeSeries::Point;
  using PointsBySeries = std::map<Labels, std::vector<Point>>;

  std::string Selector(std::string_view metric, std::string_view condition) const;
  absl::StatusOr<PointsBySeries> ReadPages(const std::string& selector);
  // Adds the points of one page, and says how many.
  absl::StatusOr<size_t> ReadPage(const std::string& selector, slo::TimeRange page,
                                  PointsBySeries& points);

  prober::HttpGet get_;
  std::string matchers_;
  std::string label_;
  slo::TimeRange range_;
  Millis longest_page_;  // Falls when the server refuses a page as too much.
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_PROMETHEUS_H_
