#ifndef SLOPROBE_CONFIG_SLO_FORMATS_QUERIES_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_QUERIES_H_

#include <chrono>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "config/promql/parser.h"
#include "config/request_slo.h"

// Decides how the queries of an SLO file are run: counted exactly if they can be, else estimated.

namespace sloprobe::config::slo_formats {

// Long enough to hold several samples at any usual scrape interval.
inline constexpr Duration kEstimateWindow = std::chrono::minutes(5);

// `written` with `window` in place of each {{.window}}.
std::string WithWindow(std::string_view written, Duration window);

struct Query {
  // Fills in {{.window}}, and lets `le` match in any spelling.
  static absl::StatusOr<Query> Parse(std::string_view written, Duration window);

  // For a query of counters as they stand: the same of their rates.
  absl::StatusOr<Query> OfRates(Duration window) const;
  // The text in parentheses.
  std::string Enclosed() const;

  std::string text;
  promql::Expression parsed;
};

// What an SLO measures.
struct Measure {
  std::variant<CountedEvents, EstimatedEvents> events;
  std::vector<std::string> by;
};

Measure MeasureEvents(const Query& part, const Query& total, bool part_is_good);
Measure MeasureRatio(const Query& ratio, bool ratio_is_good);

// The labels that both results keep apart.
std::vector<std::string> SharedLabels(const Query& part, const Query& total);

// PromQL for the sum of `query`, with a series for each value of `by`.
std::string SumBy(const std::vector<std::string>& by, std::string_view query);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_QUERIES_H_
