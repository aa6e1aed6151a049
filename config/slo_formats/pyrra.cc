#include "config/slo_formats/pyrra.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/keys/policy_keys.h"
#include "config/keys/request_slo_keys.h"
#include "config/promql/counter_sum.h"
#include "config/target_rules.h"

namespace sloprobe::config::slo_formats {
namespace {

constexpr std::string_view kPyrraPrefix = "pyrra.dev/";

Selector ReadPyrraMetric(const yaml::Value& holder) {
  const yaml::Value metric = holder["metric"];
  constexpr std::string_view kExample = R"(http_requests_total{job="cart"})";
  if (!holder) {
    holder.Required(fmt::format("{{metric: '{}'}}", kExample));
    return {};
  }
  if (metric.RequiredWord(kExample).empty()) return {};
  const std::optional<Query> query = ReadQuery(metric);
  if (!query) return {};
  const promql::Expression& parsed = query->parsed;
  if (parsed.kind != promql::Expression::Kind::kSelector || parsed.range || parsed.modified) {
    metric.Error("must be only a selector, such as {}", kExample);
  }
  return parsed.selector;
}

Measure MeasureCounters(const yaml::Value& indicator, std::string_view part_key) {
  CountedEvents events = {{{ReadPyrraMetric(indicator["total"])}},
                          {{ReadPyrraMetric(indicator[part_key])}}};
  if (part_key == "success") events.bad = promql::Difference(events.total, events.bad);
  return {std::move(events), ReadSeriesLabels(indicator["grouping"])};
}

Measure MeasureNativeHistogram(const yaml::Value& indicator) {
  std::vector<std::string> by = ReadSeriesLabels(indicator["grouping"]);
  const Duration latency =
      indicator["latency"].Required("200ms").Parsed(ParsePositiveDuration).value_or(Duration());
  const std::string histogram =
      SumBy(by, fmt::format("rate({}[{}])", ReadPyrraMetric(indicator["total"]).Text(),
                            FormatDuration(kEstimateWindow)));
  const std::string total = fmt::format("histogram_count({})", histogram);
  // With no requests the fraction is NaN, which the comparison drops.
  const std::string good =
      fmt::format("histogram_fraction(0, {}, {}) * {} >= 0", ToSeconds(latency), histogram, total);
  return {EstimatedEvents{total, good, /*part_is_good=*/true}, std::move(by)};
}

// Each sample is an event, and a good one if it is 1.
Measure MeasureBoolGauge(const yaml::Value& indicator) {
  std::vector<std::string> by = ReadSeriesLabels(indicator["grouping"]);
  const std::string samples =
      fmt::format("{}[{}]", ReadPyrraMetric(indicator).Text(), FormatDuration(kEstimateWindow));
  const auto per_second = [&](std::string_view function) {
    return fmt::format("{} / {}", SumBy(by, fmt::format("{}({})", function, samples)),
                       ToSeconds(kEstimateWindow));
  };
  EstimatedEvents events = {per_second("count_over_time"), per_second("sum_over_time"), true};
  return {std::move(events), std::move(by)};
}

void ReadPyrraIndicator(const yaml::Value& indicator, Draft& draft) {
  const yaml::Value ratio = indicator["ratio"];
  const yaml::Value latency = indicator["latency"];
  const yaml::Value native = indicator["latencyNative"];
  const yaml::Value gauge = indicator["bool_gauge"];
  yaml::AtMostOne({ratio, latency, native, gauge});
  if (ratio) {
    draft.SetMeasure(MeasureCounters(ratio, "errors"));
  } else if (latency) {
    draft.SetMeasure(MeasureCounters(latency, "success"));
  } else if (native) {
    draft.SetMeasure(MeasureNativeHistogram(native));
  } else if (gauge) {
    draft.SetMeasure(MeasureBoolGauge(gauge));
  } else {
    indicator.Error("needs ratio, latency, latencyNative or bool_gauge");
  }
}

}  // namespace

void ReadPyrraResource(const yaml::Value& resource, Import& import) {
  const yaml::Value metadata = resource["metadata"];
  const yaml::Value spec = resource["spec"];
  Draft draft(metadata["name"].RequiredWord("cart-errors"), metadata["name"], import);
  ReadPyrraIndicator(spec["indicator"], draft);
  draft.ReadPercentage(spec["target"]);
  if (const auto length = spec["window"].Required("4w").Parsed(ParseWindowLength)) {
    draft.SetWindow({.length = *length});
  }
  draft.ReadLabels(metadata["labels"], kPyrraPrefix);
  draft.ReadRunbook(metadata["annotations"], kPyrraPrefix);

  const yaml::Value alerting = spec["alerting"];
  if (alerting["disabled"].Bool() || !alerting["burnrates"].Bool(true)) {
    draft.DropAlerts(slo::Severity::kPage);
    draft.DropAlerts(slo::Severity::kTicket);
  } else if (const yaml::Value severities = alerting["severities"]) {
    import.WarnOnce(severities, "these are ignored; the severity of an alert is page or ticket");
  }
  std::move(draft).Finish();
}

}  // namespace sloprobe::config::slo_formats
