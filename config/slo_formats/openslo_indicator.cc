#include "config/slo_formats/openslo_indicator.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "config/slo_formats/openslo_window.h"

namespace sloprobe::config::slo_formats {
namespace {

enum class Budgeting { kOccurrences, kTimeslices, kRatioTimeslices };

// A rate needs two samples, and Prometheus scrapes once a minute unless told otherwise.
constexpr Duration kShortestRateWindow = std::chrono::minutes(2);
constexpr std::array<std::string_view, 7> kPromqlSources = {
    "amazonprometheus", "cortex", "mimir", "prometheus", "sloth", "thanos", "victoriametrics"};
constexpr std::array<std::string_view, 4> kComparisonNames = {"lt", "lte", "gt", "gte"};
constexpr std::array<std::string_view, 4> kComparisonSigns = {"<", "<=", ">", ">="};

absl::StatusOr<double> ParseThreshold(std::string_view text) {
  if (const std::optional<double> number = ParseNumber(text)) return *number;
  return Invalid("{} is not a number, such as 0.5", Quote(text));
}

// Whether `query` gives counters as they stand. Files also say `counter: true` of their rates.
bool IsCumulative(const Query& query, const yaml::Value& said) {
  const std::vector<const promql::Expression*> selectors = promql::SelectorsIn(query.parsed);
  return !selectors.empty() && std::ranges::all_of(selectors, [&](const promql::Expression* found) {
    const std::string& name = found->selector.metric;
    return !found->range && said.Bool(name.ends_with("_total") || name.ends_with("_count") ||
                                      name.ends_with("_bucket"));
  });
}

class IndicatorReader {
 public:
  IndicatorReader(const yaml::Value& spec, const yaml::Value& objective,
                  const OpenSloDefinitions& definitions, Draft& draft)
      : objective_(objective),
        definitions_(definitions),
        draft_(draft),
        budgeting_(spec["budgetingMethod"].Choice({"Occurrences", "Timeslices", "RatioTimeslices"},
                                                  Budgeting::kOccurrences)) {
    if (budgeting_ == Budgeting::kOccurrences) return;
    const auto slice = objective["timeSliceWindow"].Parsed(ParseOpenSloDuration);
    slice_ = std::max<Duration>(slice_,
                                std::chrono::ceil<std::chrono::minutes>(slice.value_or(Millis())));
    window_ = std::max(slice_, kShortestRateWindow);
  }

  // `holder` has `indicator` or `indicatorRef`.
  void ReadFrom(const yaml::Value& holder) {
    const yaml::Value reference = holder["indicatorRef"];
    if (const yaml::Value indicator = holder["indicator"]) {
      ReadSli(indicator["spec"] ? indicator["spec"] : indicator);
    } else if (!reference) {
      holder.Error("needs indicator or indicatorRef");
    } else if (const auto sli = definitions_.indicators.find(reference.Word());
               sli != definitions_.indicators.end()) {
      ReadSli(sli->second);
    } else {
      draft_.Skip(reference, fmt::format("the SLI {} is not in this file; move it here",
                                         Quote(reference.Word())));
    }
  }

  void ReadRatio(const yaml::Value& ratio) {
    if (ratio["raw"]) {
      ReadRawRatio(ratio);
      return;
    }
    yaml::AtMostOne({ratio["good"], ratio["bad"]});
    const bool good = !ratio["bad"];
    const yaml::Value counter = ratio["counter"] ? ratio["counter"] : ratio["incremental"];
    const std::optional<Query> part = ReadEvents(ratio[good ? "good" : "bad"], counter);
    const std::optional<Query> total = ReadEvents(ratio["total"], counter);
    if (!part || !total) return;
    if (budgeting_ == Budgeting::kOccurrences) {
      draft_.SetMeasure(MeasureEvents(*part, *total, good));
      return;
    }
    std::vector<std::string> by = SharedLabels(*part, *total);
    const std::string share = fmt::format(
        "({0} or 0 * {1}) / ({1} > 0)", SumBy(by, part->Enclosed()), SumBy(by, total->Enclosed()));
    SetGoodShare(good ? share : "1 - " + share, std::move(by));
  }

 private:
  void ReadSli(const yaml::Value& sli) {
    yaml::AtMostOne({sli["ratioMetric"], sli["thresholdMetric"]});
    if (sli["ratioMetric"]) {
      ReadRatio(sli["ratioMetric"]);
    } else if (sli["thresholdMetric"]) {
      ReadThreshold(sli["thresholdMetric"]);
    } else {
      sli.Error("needs ratioMetric or thresholdMetric");
    }
  }

  void ReadRawRatio(const yaml::Value& ratio) {
    const bool good = ratio["rawType"].Required("success").Choice({"success", "failure"}, 0) == 0;
    const std::optional<Query> query = ReadMetric(ratio["raw"]);
    if (!query) return;
    if (budgeting_ == Budgeting::kOccurrences) {
      draft_.SetMeasure(MeasureRatio(*query, good));
    } else {
      SetGoodShare((good ? "" : "1 - ") + query->Enclosed(), SharedLabels(*query, *query));
    }
  }

  void ReadThreshold(const yaml::Value& metric) {
    const std::optional<Query> query = ReadMetric(metric);
    if (!query) return;
    const size_t comparison = objective_["op"].Required("lte").OneOf(kComparisonNames).value_or(0);
    const double value = objective_["value"].Required("0.5").Parsed(ParseThreshold).value_or(0);
    const std::string passes = fmt::format("{} {} bool {}", WithoutNan(query->Enclosed()),
                                           kComparisonSigns[comparison], value);
    SetGoodShare(slice_ > std::chrono::minutes(1)
                     ? fmt::format("avg_over_time(({})[{}:1m])", passes, FormatDuration(slice_))
                     : passes,
                 SharedLabels(*query, *query));
  }

  // A quantile or a ratio of no requests is NaN, which would fail any comparison.
  static std::string WithoutNan(std::string_view enclosed) {
    return fmt::format("({} >= -Inf)", enclosed);
  }

  // Every minute weighs the same.
  void SetGoodShare(std::string share, std::vector<std::string> by) {
    if (budgeting_ == Budgeting::kTimeslices) {
      const auto target = objective_["timeSliceTarget"].Required("0.95").Parsed(ParseThreshold);
      if (target > 1) objective_["timeSliceTarget"].Error("must be at most 1, such as 0.95");
      share = fmt::format("{} >= bool {}", WithoutNan("(" + share + ")"), target.value_or(1));
    }
    draft_.SetMeasure({EstimatedEvents{"", std::move(share), true}, std::move(by)});
  }

  std::optional<Query> ReadEvents(const yaml::Value& metric, const yaml::Value& counter) {
    std::optional<Query> query = ReadMetric(metric);
    if (!query || !IsCumulative(*query, counter)) return query;
    absl::StatusOr<Query> rates = query->OfRates(window_);
    if (rates.ok()) return *std::move(rates);
    draft_.Skip(metric, "sloprobe cannot take the rate of this query; write it with rate()");
    return std::nullopt;
  }

  std::optional<Query> ReadMetric(const yaml::Value& metric) {
    if (!metric) {
      metric.Error("is required, with a query");
      return std::nullopt;
    }
    const yaml::Value source = metric["metricSource"];
    if (!source)
      return SpeaksPromql(metric["source"]) ? ReadQuery(metric["query"], window_) : std::nullopt;
    yaml::Value type = source["type"];
    if (const yaml::Value reference = source["metricSourceRef"]; reference && !type) {
      const auto found = definitions_.data_sources.find(reference.Word());
      if (found == definitions_.data_sources.end()) {
        draft_.Skip(reference,
                    fmt::format("the DataSource {} is not in this file; add type: Prometheus",
                                Quote(reference.Word())));
        return std::nullopt;
      }
      type = found->second["type"];
    }
    if (!SpeaksPromql(type)) return std::nullopt;
    return ReadQuery(source["spec"][source["spec"]["promql"] ? "promql" : "query"], window_);
  }

  bool SpeaksPromql(const yaml::Value& type) {
    const std::string name = type.RequiredWord("Prometheus");
    if (std::ranges::count(kPromqlSources, ToLower(name)) != 0) return true;
    draft_.Skip(type, fmt::format("its data is in {}, not in Prometheus", Quote(name)));
    return false;
  }

  const yaml::Value& objective_;
  const OpenSloDefinitions& definitions_;
  Draft& draft_;
  Budgeting budgeting_;
  Duration slice_ = std::chrono::minutes(1);
  Duration window_ = kEstimateWindow;
};

}  // namespace

void ReadOpenSloIndicator(const yaml::Value& spec, const yaml::Value& objective,
                          const OpenSloDefinitions& definitions, Draft& draft) {
  IndicatorReader reader(spec, objective, definitions, draft);
  if (objective["ratioMetrics"]) {
    reader.ReadRatio(objective["ratioMetrics"]);
  } else {
    reader.ReadFrom(objective["indicator"] || objective["indicatorRef"] ? objective : spec);
  }
}

}  // namespace sloprobe::config::slo_formats
