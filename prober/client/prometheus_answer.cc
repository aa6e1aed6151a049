#include "prober/client/prometheus_answer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace sloprobe::prober {
namespace {

using AnswerJson = nlohmann::json;

constexpr int kDepthOfSeries = 3;  // In `result`, in `data`.
constexpr int kDeepestInAnswer = 7;
constexpr size_t kLongestServerError = 500;

TimeSeries::Point PointOf(const AnswerJson& pair) {
  const auto& text = pair.at(1).get_ref<const std::string&>();
  const double special = text == "NaN" ? NAN : INFINITY;
  const double seconds = std::clamp(pair.at(0).get<double>(), -1e11, 1e11);
  return {WallTime(Millis(std::llround(seconds * 1000))), ParseNumber(text).value_or(special)};
}

// A native histogram has neither `value` nor `values`, and so no points.
TimeSeries SeriesOf(const AnswerJson& item) {
  TimeSeries series = {item.at("metric").get<Labels>()};
  if (item.contains("value")) series.points = {PointOf(item["value"])};
  if (!item.contains("values")) return series;
  series.points.reserve(item["values"].size());
  for (const AnswerJson& pair : item["values"]) series.points.push_back(PointOf(pair));
  std::ranges::sort(series.points, {}, &TimeSeries::Point::time);
  return series;
}

// Each series is taken out as soon as it is parsed, since its JSON takes ten times the memory.
AnswerJson ParseEnvelope(std::string_view body, std::vector<TimeSeries>& series) {
  const auto keeps = [&](int depth, AnswerJson::parse_event_t event, AnswerJson& parsed) {
    if (depth != kDepthOfSeries || event != AnswerJson::parse_event_t::object_end)
      return depth <= kDeepestInAnswer;
    series.push_back(SeriesOf(parsed));
    return false;
  };
  AnswerJson object = AnswerJson::parse(body, keeps, false);
  // When VictoriaMetrics fails after it has begun to answer, it adds the error to a "success".
  const size_t error =
      object.is_object() ? std::string_view::npos : body.rfind(R"({"status":"error")");
  if (error != std::string_view::npos) object = AnswerJson::parse(body.substr(error), keeps, false);
  return object.is_object() ? std::move(object) : AnswerJson::object();
}

// Thanos warns when a store did not answer, and what is missing may be the outage. Before they had
// a field of their own, mere remarks on a query came as warnings too.
absl::Status CheckIsWhole(AnswerJson& body) {
  for (const AnswerJson& warning : body["warnings"]) {
    const std::string text = warning.is_string() ? warning.get<std::string>() : warning.dump();
    if (text.starts_with("PromQL info:")) continue;
    return absl::DataLossError("the answer may be incomplete: " +
                               Quote(text.substr(0, kLongestServerError)));
  }
  // A VictoriaMetrics cluster says the same in this way.
  if (body["isPartial"] != true) return absl::OkStatus();
  return absl::DataLossError(
      "the answer is incomplete (isPartial); try again when all storage nodes are up");
}

// Prometheus, Thanos, Mimir and VictoriaMetrics each word their limits differently.
absl::StatusCode CodeOfRefusal(int status, std::string_view error) {
  using enum absl::StatusCode;
  const std::string words = ToLower(error);
  const auto says = [&](std::string_view word) { return words.find(word) != std::string::npos; };
  if (status == 429) return kUnavailable;
  if (status == 401 || status == 403) return kUnauthenticated;
  if (status == 504 || says("timed out") || says("deadline") || says("timeout exceeded"))
    return kDeadlineExceeded;
  if (status == 413 || says("too many samples") || says("exceed") ||
      says("cannot process more than") || says("cannot select more than")) {
    return kResourceExhausted;
  }
  return status == 400 || status == 422 ? kInvalidArgument : kUnavailable;
}

absl::Status RefusalIn(int status, const AnswerJson& error) {
  const std::string said = error.is_string() ? error.get<std::string>() : "";
  std::string text = "this is not Prometheus's API; give the server's base URL";
  if (status >= 429) text = "try again later";
  if (status == 401 || status == 403) text = "it wants other credentials";
  if (!said.empty()) text = Quote(said.substr(0, kLongestServerError));
  return {CodeOfRefusal(status, said), fmt::format("HTTP {}: {}", status, text)};
}

}  // namespace

absl::StatusOr<PrometheusData> ReadPrometheusAnswer(const HttpAnswer& answer) try {
  PrometheusData data;
  AnswerJson body = ParseEnvelope(answer.body, data.series);
  if (answer.status != 200 || body["status"] != "success")
    return RefusalIn(answer.status, body["error"]);
  if (absl::Status whole = CheckIsWhole(body); !whole.ok()) return whole;
  const AnswerJson& content = body["data"];
  if (content.is_array()) data.names = content.get<std::vector<std::string>>();
  return data;
} catch (const AnswerJson::exception& error) {
  return absl::UnavailableError(
      fmt::format("the answer is not in Prometheus's form: {}", error.what()));
}

bool CallsForSmallerQuestion(const absl::Status& status) {
  return absl::IsResourceExhausted(status) || absl::IsDeadlineExceeded(status);
}

}  // namespace sloprobe::prober
