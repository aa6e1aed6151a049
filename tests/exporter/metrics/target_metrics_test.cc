#include "exporter/metrics/target_metrics.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "base/text.h"
#include "exporter/metrics/routes.h"
#include "exporter/status/api_json.h"
#include "exporter/status/detail_json.h"
#include "tests/support/simulated_monitor.h"

namespace sloprobe::exporter {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

struct Scraping : SimulatedMonitor {
  Response Get(Fields query = {}) {
    Router router;
    AddMetricsRoute(router, registry.directory(), monitor, clock, [] { return SelfReadings(); });
    Response response = router.Find("/metrics")->handler({.query = std::move(query)});
    for (bool more = response.stream != nullptr; more; ++pieces) {
      std::string piece;
      more = response.stream(piece);
      response.body += piece;
    }
    return response;
  }

  int pieces = 0;
};

// The series and the value of the last line.
std::pair<std::string, double> LastSampleOf(std::string_view text) {
  const std::string_view line = Split(Trim(text), '\n').back();
  const size_t space = line.rfind(' ');
  return {std::string(line.substr(0, space)), ParseNumber(line.substr(space + 1)).value()};
}

TEST(SampleWriter, AgreesWithPrometheusCpp) {
  for (const std::string text : {"plain", "", "q\"b\\n\nend\"} 1\n", "tab\tcr\r", "Zürich 東京"}) {
    for (const double value : {0.0, -39.0, 0.5, 0.999, 1.0 / 3, 2592.0, 1e-9, 1.8e9, 1e300}) {
      prometheus::ClientMetric metric;
      metric.label = {{"target", text}, {"own", text}};
      metric.gauge.value = value;
      const auto [series, number] = LastSampleOf(prometheus::TextSerializer().Serialize(
          {{"m", "", prometheus::MetricType::Gauge, {metric}}}));

      std::string shared;
      std::string ours;
      AppendLabel("target", text, shared);
      SampleWriter("m", shared, ours).Add(value, {{"own", text}});
      EXPECT_EQ(LastSampleOf(ours).first, series);
      EXPECT_EQ(LastSampleOf(ours).second, value);
      EXPECT_DOUBLE_EQ(number, value);
    }
  }
}

TEST(SampleWriter, MendsInvalidUtf8) {
  std::string label;
  AppendLabel("a", "x\xff", label);
  EXPECT_EQ(label, "a=\"x\ufffd\"");
}

TEST_F(Scraping, BeforeAnyVerdictCountersAreZeroAndFiguresAbsent) {
  Load("targets: [{name: a, url: 'https://ann:pw@a/x?key=pw', labels: {team: shop}}]");
  const std::string text = Get().body;
  EXPECT_THAT(text,
              HasSubstr(R"(sloprobe_probes_total{target="a",team="shop",result="unknown"} 0)"));
  EXPECT_THAT(text, HasSubstr(R"(url="https://a/x?key=",module="http_2xx",source="config")"));
  EXPECT_THAT(text, HasSubstr(R"(remaining_ratio{target="a",team="shop",slo="availability"} 1)"));
  for (const char* absent : {"pw", "NaN", "_up{", "availability_ratio{", "burn_rate{"}) {
    EXPECT_THAT(text, Not(HasSubstr(absent)));
  }
}

TEST_F(Scraping, GivesTheFiguresOfAnOutage) {
  Load("targets: [{url: a, slo: {latency: {threshold: 50ms, objective: 99}}}]");
  prober.answer = [](const auto&) { return Passes(0ms); };
  loop.RunFor(9min);
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect, 0ms); };
  loop.RunFor(1min);
  const std::string text = Get().body;
  for (const char* line : {
           R"(sloprobe_target_up{target="a"} 0)",
           R"(sloprobe_probes_total{target="a",result="failure"} 6)",
           R"(sloprobe_probe_failures_total{target="a",reason="connect"} 6)",
           R"(sloprobe_probe_duration_seconds_bucket{target="a",le="0.01"} 60)",
           R"(sloprobe_probe_duration_seconds_bucket{target="a",le="+Inf"} 60)",
           R"(sloprobe_slo_availability_ratio{target="a",slo="availability"} 0.9)",
           R"(sloprobe_slo_error_budget_seconds{target="a",slo="availability"} 2592)",
           R"(sloprobe_slo_burn_rate{target="a",slo="availability",window="5m"} 200)",
           R"(sloprobe_slo_burn_rate{target="a",slo="latency",window="3d"} 10)",
           R"(sloprobe_slo_alert{target="a",slo="availability",severity="page"} 1)",
           R"(sloprobe_slo_alert{target="a",slo="availability",severity="ticket"} 0)",
           R"(sloprobe_slo_time_seconds_total{target="a",slo="availability",verdict="bad"} 60)",
       }) {
    EXPECT_THAT(text, HasSubstr(fmt::format("\n{}\n", line)));
  }
}

TEST_F(Scraping, PercentilesAreThoseOfTheRecentSuccesses) {
  Load("targets: [a]");
  prober.answer = [](const auto&) { return Passes(20ms); };
  loop.RunFor(3min);
  prober.answer = [](const auto&) { return Passes(405ms); };
  loop.RunFor(1min);
  EXPECT_THAT(Get().body, HasSubstr("_p50_seconds{target=\"a\"} 0.02\n"));
  EXPECT_THAT(Get().body, HasSubstr("_p95_seconds{target=\"a\"} 0.405\n"));
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect, 0ms); };
  loop.RunFor(6min);
  EXPECT_THAT(Get().body, Not(HasSubstr("_p50_seconds{")));
}

TEST_F(Scraping, TheProcessCountsItsAdoptedTargetsUnderItsCommonLabels) {
  Load("defaults: {labels: {cluster: eu}}\ntargets: [a, {url: b, labels: {sloprobe_process: x}}]");
  ASSERT_TRUE(monitor.Adopt({"adopted-one", "http_2xx", "", "99"}).ok());
  prober.answer = [](const auto&) { return Fails(FailureReason::kDns, 0ms); };
  loop.RunFor(1min);
  const std::string text = Get().body;
  EXPECT_THAT(
      text, testing::ContainsRegex(R"(process_targets_down\{cluster="eu",[^}]*,reason="dns"\} 3)"));
  EXPECT_THAT(text,
              HasSubstr(R"(sloprobe_target_cause_info{target="a",cluster="eu",reason="dns"} 1)"));
  EXPECT_THAT(text, Not(HasSubstr(R"(sloprobe_process="x",sloprobe_process=)")));
}

TEST_F(Scraping, CollectChoosesGroups) {
  Load("targets: [a]");
  const std::string text = Get({{"collect[]", "slo"}, {"collect[]", "self"}}).body;
  EXPECT_THAT(text, HasSubstr("sloprobe_slo_objective_ratio{"));
  EXPECT_THAT(text, HasSubstr("sloprobe_build_info{"));
  EXPECT_THAT(text, Not(HasSubstr("sloprobe_probes_total")));
  EXPECT_EQ(Get({{"collect[]", "slos"}}).status, 400);
}

TEST_F(Scraping, AnAdoptedTargetHasItsGaugesInItsRepliesOnly) {
  Load("targets: []");
  const auto adopted = *monitor.Adopt({"adopted-one", "http_2xx", "", "99"});
  std::string reply;
  AppendTargetGauges(ListedSnapshot::Of(adopted->listed(), nullptr, clock.Now()), reply);
  EXPECT_THAT(reply, HasSubstr(R"(objective_ratio{target="adopted-one",slo="availability"} 0.99)"));
  EXPECT_THAT(reply, Not(HasSubstr("_total")));
  EXPECT_THAT(Get().body, Not(HasSubstr("adopted-one")));
}

TEST_F(Scraping, AHistoryThatNoProbeProducesIsExportedOnceItIsListed) {
  Load("targets: []");
  const slo::ListedHistory listed = {
      std::make_shared<slo::Listing>(slo::Listing{.name = "derived", .source = "config"}),
      registry.Open("derived")};
  registry.Configure(listed.history, {.interval = 10s}, clock.Now());
  listed.history->Lock()->Record({clock.Now(), 10s, true});
  registry.directory().List(listed);

  const std::string text = Get().body;
  EXPECT_THAT(text, HasSubstr(R"(availability_ratio{target="derived",slo="availability"} 1)"));
  EXPECT_THAT(text, Not(HasSubstr("sloprobe_probes_total{")));
  const StatusSources sources = {registry, [](std::string_view) { return nullptr; }};
  EXPECT_THAT(Serialise(DetailJson(sources, listed, clock.Now()).value()),
              HasSubstr(R"("state":"up")"));
}

TEST_F(Scraping, ManyTargetsComeInPiecesWithEachSeriesOnce) {
  std::string yaml = "targets:\n";
  for (int i = 0; i < 300; ++i) yaml += fmt::format("- t{}\n", i);
  Load(yaml);
  const std::string text = Get({{"collect[]", "probe"}}).body;
  const std::vector<std::string_view> lines = Split(Trim(text), '\n');
  EXPECT_GT(pieces, 2);
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), lines.size());
  EXPECT_EQ(std::ranges::count_if(lines, [](auto line) { return line[0] != '#'; }), 300 * (3 + 8));
}

}  // namespace
}  // namespace sloprobe::exporter
