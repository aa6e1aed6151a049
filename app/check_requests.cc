#include "app/check_requests.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "app/output.h"
#include "base/status.h"
#include "base/text.h"
#include "config/request_rules.h"
#include "exporter/status/json_values.h"
#include "slo/attainment.h"
#include "slo/event_ledger.h"
#include "slo/figure_text.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

constexpr Millis kCheckedPast = std::chrono::hours(1);
constexpr size_t kSeriesInText = 20;
constexpr size_t kSeriesInJson = 1000;

slo::EventLedger LedgerOfValue(const monitor::RequestCounts::Value& value) {
  slo::EventLedger ledger;
  ledger.Overwrite(value.minutes);
  return ledger;
}

slo::Weights WeightsOfValue(const monitor::RequestCounts::Value& value) {
  return slo::LedgerView(LedgerOfValue(value), {}).Weigh(slo::kAllTime);
}

std::string SeriesText(const Labels& labels) {
  config::Selector selector;
  for (const auto& [name, value] : labels) {
    if (name == "__name__") {
      selector.metric = value;
    } else {
      selector.matchers.push_back({.name = name, .value = value});
    }
  }
  return selector.Text();
}

std::vector<std::string> DoubtsAbout(const monitor::RequestCounts& counts) {
  std::vector<std::string> doubts;
  for (const auto& [query, series] : counts.matches) {
    if (series.empty() && !counts.values.empty())
      doubts.push_back(
          query +
          " matches no series, which counts as no such events. If there were some, it is mistyped");
  }
  for (const auto& [name, value] : counts.values) {
    const slo::Weights raw = LedgerOfValue(value).Weigh(slo::kAllTime);
    if (raw.good < slo::Amount() || raw.bad < slo::Amount())
      doubts.push_back(fmt::format(
          "{} has more {} events than events; `total` should match all that the other does", name,
          raw.good < slo::Amount() ? "bad" : "good"));
  }
  return doubts;
}

std::string MatchText(const monitor::RequestCounts::Match& match, bool is_ratio) {
  std::string text =
      fmt::format("{}: {} series\n", slo::Printable(match.query), match.series.size());
  for (const auto& [labels, events] :
       std::span(match.series).first(std::min(match.series.size(), kSeriesInText))) {
    text += fmt::format("  {:>12}  {}\n",
                        is_ratio ? fmt::format("{:.4g}", events) : slo::FormatEvents(events),
                        slo::Printable(SeriesText(labels)));
  }
  if (match.series.size() > kSeriesInText)
    text += fmt::format("  and {} more\n", match.series.size() - kSeriesInText);
  return text;
}

}  // namespace

RequestCheck RequestCheck::Run(const config::PrometheusSource& source,
                               const config::RequestSlo& slo, std::string name, WallTime now) {
  const WallTime end = std::chrono::floor<std::chrono::minutes>(now);
  RequestCheck check = {
      std::move(name), config::RulesOf(slo).policy->counting, {end - kCheckedPast, end}};
  prober::PrometheusSession session;
  absl::StatusOr<monitor::RequestCounts> counts = monitor::CountRequests(
      [&](const prober::PrometheusQuery& query) { return session.Ask(source, query); }, slo,
      source.replica_labels, check.range, now);
  if (!counts.ok()) {
    check.error = Message(counts.status());
    return check;
  }
  check.counts = *std::move(counts);
  auto& values = check.counts.values;
  if (values.empty()) check.error = check.counts.lacking + " matches no series";
  if (check.name != slo.name && !values.empty()) {
    std::erase_if(values, [&](const auto& value) { return value.first != check.name; });
    if (values.empty()) check.error = "no series has that value";
  }
  for (auto& match : check.counts.matches) {
    std::ranges::sort(match.series, [](const auto& a, const auto& b) {
      return std::tie(b.second, a.first) < std::tie(a.second, b.first);
    });
  }
  check.warnings = DoubtsAbout(check.counts);
  return check;
}

int RequestCheck::exit_code() const { return error.empty() ? 0 : kExitFailure; }

std::string RequestCheck::Text() const {
  std::string text =
      fmt::format("{}  {}\n{}\n", error.empty() ? "OK" : "FAILED", slo::Printable(name),
                  error.empty() ? fmt::format("{} from {} to {}",
                                              IsEstimated(counting) ? "Estimated" : "Counted",
                                              FormatTime(range.from), FormatTime(range.to))
                                : slo::Printable(error));
  for (const auto& match : counts.matches)
    text += '\n' + MatchText(match, counting == slo::Counting::kRatio);
  slo::Table table = {
      {{"SLO"}, {"Good", true}, {"Bad", true}, {"Achieved", true}, {"Minutes known", true}}};
  const auto events = [&](slo::Amount amount) {
    const std::optional<double> count = EventsOf(amount, counting);
    return count ? slo::FormatEvents(*count) : "";
  };
  for (const auto& [slo_name, value] : counts.values) {
    const slo::Weights weights = WeightsOfValue(value);
    const std::optional<double> achieved = Availability(weights);
    table.rows.push_back({slo_name, events(weights.good), events(weights.bad),
                          achieved ? slo::FormatPercent(*achieved) : "-",
                          std::to_string(value.minutes.size())});
  }
  if (!table.rows.empty()) text += '\n' + table.ToText();
  for (const std::string& warning : warnings)
    text += fmt::format("\nNote: {}.\n", slo::Printable(warning));
  return text;
}

std::string RequestCheck::Json() const {
  using exporter::ArrayOf;
  using exporter::OrNull;
  const auto match_json = [](const monitor::RequestCounts::Match& match) -> exporter::Json {
    return {{"query", match.query},
            {"series_count", match.series.size()},
            {"series",
             ArrayOf(std::span(match.series).first(std::min(match.series.size(), kSeriesInJson)),
                     [](const auto& series) -> exporter::Json {
                       return {{"labels", series.first}, {"events", series.second}};
                     })}};
  };
  const auto value_json = [&](const auto& value) -> exporter::Json {
    const slo::Weights weights = WeightsOfValue(value.second);
    return {{"name", value.first},
            {"good_events", OrNull(EventsOf(weights.good, counting))},
            {"bad_events", OrNull(EventsOf(weights.bad, counting))},
            {"availability", OrNull(Availability(weights))},
            {"minutes_known", value.second.minutes.size()}};
  };
  return exporter::Serialise({{"target", name},
                              {"result", error.empty() ? "success" : "failure"},
                              {"error", exporter::TextOrNull(error)},
                              {"estimated", IsEstimated(counting)},
                              {"from", FormatTime(range.from)},
                              {"to", FormatTime(range.to)},
                              {"warnings", warnings},
                              {"selectors", ArrayOf(counts.matches, match_json)},
                              {"slos", ArrayOf(counts.values, value_json)}});
}

}  // namespace sloprobe::app
