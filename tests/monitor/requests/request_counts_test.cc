#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "monitor/requests/request_counts.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;

// A Prometheus with one target, which is scraped every 15 s. It answers by how a query begins.
class RequestCountsTest : public testing::Test {
 protected:
  // With one value from each time on, or no sample where that is negative.
  void Has(const std::string& metric, const std::map<Millis, double>& values, Labels labels = {}) {
    labels.insert({{"__name__", metric}, {"job", "cart"}, {"instance", "a"}});
    prober::TimeSeries& series = stored.emplace_back(prober::TimeSeries{std::move(labels)});
    for (Millis time = 0s; time <= 3h; time += 15s) {
      const auto next = values.upper_bound(time);
      if (next != values.begin() && std::prev(next)->second >= 0)
        series.points.push_back({WallTime(time), std::prev(next)->second});
    }
  }

  std::vector<prober::TimeSeries> Answer(const prober::PrometheusQuery& query) const {
    const size_t open = query.text.find('[');
    const int64_t number = std::stoll(query.text.substr(open + 1));
    const Millis length =
        query.text.find("ms]") != std::string::npos ? Millis(number) : number * 1s;
    const bool wants_last = query.text.starts_with("label_replace");
    std::vector<prober::TimeSeries> answer;
    for (prober::TimeSeries series : stored) {
      if (query.text.find(series.labels.at("__name__")) > open) continue;
      std::erase_if(series.points, [&](const auto& point) {
        return point.time <= query.end - length || point.time > query.end;
      });
      if (wants_last) series.labels["sloprobe_selector"] = "1";
      if (!series.points.empty()) answer.push_back(std::move(series));
    }
    return answer;
  }

  absl::StatusOr<RequestCounts> Count(Millis from) const {
    return CountRequests([this](const prober::PrometheusQuery& query) { return Answer(query); },
                         slo, {}, {WallTime(from), WallTime(3h)}, WallTime(3h));
  }

  int64_t BadSince(Millis from) const {
    const RequestCounts counts = Count(from).value();
    int64_t bad = 0;
    for (const slo::MinuteCount& count : counts.values.at("cart").minutes) bad += count.bad;
    return bad / slo::Amount::kOneEvent;
  }

  config::CountedEvents& events() { return std::get<config::CountedEvents>(slo.events); }

  config::RequestSlo slo = {"cart", config::CountedEvents{{{{"served"}}}, {{{"errors"}}}}};
  std::vector<prober::TimeSeries> stored;
};

TEST_F(RequestCountsTest, ErrorsThatComeBackAfterARestartCountInFullWhereverTheReadBegins) {
  Has("up", {{0s, 1}});
  Has("served", {{0s, 100}});
  Has("process_start_time_seconds", {{0s, 0}, {1h, 3590}});
  Has("errors", {{0s, 21}, {1h, -1}, {130min, 23}});
  for (const Millis from : {30min, 62min, 125min}) EXPECT_EQ(BadSince(from), 23) << from.count();
}

TEST_F(RequestCountsTest, ASeriesThatOneProcessLeftOutForAWhileOnlyRises) {
  Has("up", {{0s, 1}});
  Has("served", {{0s, 100}});
  Has("process_start_time_seconds", {{0s, 0}});
  Has("errors", {{0s, 21}, {1h, -1}, {130min, 23}});
  for (const Millis from : {30min, 62min, 125min}) EXPECT_EQ(BadSince(from), 2) << from.count();
}

TEST_F(RequestCountsTest, TheRestartOfAnExporterResetsNothing) {
  Has("up", {{0s, 1}, {1h, 0}, {61min, 1}});
  Has("served", {{0s, 100}});
  Has("process_start_time_seconds", {{0s, 0}, {1h, -1}, {61min, 3650}});
  Has("errors", {{0s, 21}, {1h, -1}, {61min, 23}});
  EXPECT_EQ(BadSince(30min), 2);
}

TEST_F(RequestCountsTest, AMissingBucketIsAMistakeOnlyIfItIsChosenAsItsCountIs) {
  Has("served", {{0s, 100}, {2h, 150}});
  events().bad = {events().total.front(), {{"quick", {{.name = "le", .value = "1"}}}, true}};
  EXPECT_EQ(Count(1h)->lacking, R"(quick{le="1"})");
  EXPECT_TRUE(Count(1h)->values.empty());
  events().bad.back().selector.matchers.push_back({.name = "code", .value = "200"});
  EXPECT_EQ(BadSince(1h), 50);
}

TEST_F(RequestCountsTest, ErrorsWithoutTheLabelOfByAreNotLostInSilence) {
  slo.by = {"handler"};
  Has("served", {{0s, 100}}, {{"handler", "pay"}});
  Has("errors", {{0s, 1}});
  EXPECT_TRUE(absl::IsInvalidArgument(Count(1h).status()));
}

}  // namespace

}  // namespace sloprobe::monitor
