#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/promql/parser.h"
#include "config/slo_formats/slo_file.h"
#include "tests/config/loading.h"
#include "tests/config/request_slos.h"

namespace sloprobe::config::slo_formats {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::SizeIs;

class SloFormats : public testing::Test {
 protected:
  std::string ErrorsIn(const std::string& text) {
    yaml::Problems problems;
    file_ = ReadSloFile(text, "f", *config_, problems);
    warnings_ = problems.warnings();
    return std::string(Message(problems.status()));
  }

  std::vector<RequestSlo> Read(const std::string& text) {
    if (const std::string errors = ErrorsIn(text); !errors.empty())
      throw std::runtime_error(errors);
    std::vector<RequestSlo> slos;
    slos.reserve(file_.slos.size());
    for (const SloFile::Entry& entry : file_.slos) slos.push_back(*entry.slo);
    return slos;
  }

  // Of the first SLO. Whatever queries were built for it must be PromQL.
  std::string Events(const std::string& text) {
    const RequestSlo slo = Read(text).at(0);
    if (const auto* estimated = std::get_if<EstimatedEvents>(&slo.events)) {
      EXPECT_TRUE(promql::Parse(estimated->part).ok()) << estimated->part;
      EXPECT_TRUE(estimated->total.empty() || promql::Parse(estimated->total).ok());
    }
    return EventsText(slo.events);
  }

  static std::string Sloth(const std::string& sli, const std::string& rest = "objective: 99") {
    return "version: prometheus/v1\nservice: s\nslos:\n- {name: n, sli: " + sli + ", " + rest +
           "}\n";
  }

  static std::string Pyrra(const std::string& indicator, const std::string& rest = "") {
    return "apiVersion: pyrra.dev/v1alpha1\nkind: ServiceLevelObjective\nmetadata: {name: p}\n"
           "spec: {target: '99', window: 4w, indicator: " +
           indicator + ", " + rest + "}\n";
  }

  static std::string Metric(const std::string& query) {
    return "{metricSource: {type: Prometheus, spec: {query: '" + query + "'}}}";
  }

  static std::string OpenSlo(const std::string& sli,
                             const std::string& rest = "objectives: [{target: 0.99}]") {
    return "apiVersion: openslo/v1\nkind: SLO\nmetadata: {name: o}\nspec: {indicator: {spec: " +
           sli + "}, " + rest + "}\n";
  }

  static std::string Ratio(const std::string& good, const std::string& total,
                           const std::string& rest = "") {
    return "{ratioMetric: {good: " + Metric(good) + ", total: " + Metric(total) + ", " + rest +
           "}}";
  }

  std::shared_ptr<const Config> config_ =
      Loaded("defaults: {labels: {env: prod}, slo: {window: 7d}}");
  SloFile file_;
  std::vector<std::string> warnings_;
};

TEST_F(SloFormats, SlothCarriesOver) {
  const std::vector<RequestSlo> slos = Read(R"yaml(
version: "prometheus/v1"
service: till
labels: {owner: shop, tier: 2}
slos:
  - name: errors
    objective: 99.95
    labels: {tier: "1", job: till, cost-centre: 7}
    sli:
      events:
        error_query: sum by (lane) (rate(sales_total{ok="no"}[{{.window}}])) OR on() vector(0)
        total_query: sum by (lane) (rate(sales_total[{{ .window }}]))
    alerting:
      labels: {category: sales, host: "{{ $labels.instance }}"}
      annotations: {runbook: "https://wiki/till"}
      page_alert: {labels: {severity: critical}}
      ticket_alert: {disable: true}
)yaml");
  ASSERT_THAT(slos, SizeIs(1));
  const RequestSlo& slo = slos[0];
  EXPECT_EQ(slo.name, "till-errors");
  EXPECT_EQ(EventsText(slo.events), R"(+sales_total{ok="no"} of +sales_total)");
  EXPECT_THAT(slo.by, ElementsAre("lane"));
  EXPECT_EQ(slo.rules.policy->objective.ratio(), 0.9995);
  EXPECT_EQ(slo.rules.policy->window.length, std::chrono::days(30));
  EXPECT_THAT(slo.rules.policy->alerts.tiers,
              AllOf(SizeIs(2), Each(Field(&slo::Tier::severity, slo::Severity::kPage))));
  EXPECT_THAT(slo.rules.labels,
              ElementsAre(Pair("category", "sales"), Pair("cost_centre", "7"), Pair("env", "prod"),
                          Pair("owner", "shop"), Pair("service", "till"),
                          Pair("target_job", "till"), Pair("tier", "1")));
  EXPECT_EQ(slo.runbook, "https://wiki/till");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("cost_centre"), HasSubstr("target_job"),
                                     HasSubstr("template"), HasSubstr("route by severity")));
}

TEST_F(SloFormats, SlothResourcesLoadFromAListAmongOtherKinds) {
  const std::vector<RequestSlo> slos = Read(R"yaml(
apiVersion: v1
kind: ConfigMap
---
groups: []
---
---
apiVersion: v1
kind: List
items:
  - apiVersion: sloth.slok.dev/v1
    kind: PrometheusServiceLevel
    spec:
      service: till
      sloPlugins: {chain: [{id: example/audit}]}
      slos:
        - {name: plugged, objective: 99, sli: {plugin: {id: example/http}}}
        - name: raw
          objective: "99.5"
          sli: {raw: {errorRatioQuery: "1 - sum(rate(g[{{.window}}])) / sum(rate(t[{{.window}}]))"}}
          alerting: {pageAlert: {disable: true}}
        - {name: pair, objective: 99, sli: {events: {errorQuery: "rate(b[1m])", totalQuery: "rate(t[1m])"}}}
)yaml");
  ASSERT_THAT(slos, SizeIs(2));
  EXPECT_EQ(EventsText(slos[0].events), "+t -g of +t");
  EXPECT_THAT(slos[0].rules.policy->alerts.tiers,
              AllOf(SizeIs(2), Each(Field(&slo::Tier::severity, slo::Severity::kTicket))));
  EXPECT_EQ(EventsText(slos[1].events), "+b of +t");
  EXPECT_EQ(file_.skipped, 1);
  EXPECT_THAT(
      warnings_,
      ElementsAre(
          AllOf(HasSubstr("ignored"), HasSubstr("example/audit")),
          HasSubstr(R"(f:17: plugin: "till-plugged" is skipped: the SLI plugin "example/http")")));
}

TEST_F(SloFormats, OtherQueriesAreEstimatedInEventsASecond) {
  EXPECT_EQ(
      Events(Sloth(
          R"({events: {error_query: 'max(rate(b{le="1"}[{{.window}}]))', total_query: 'rate(t[{{.window}}])'}})")),
      R"(bad max(rate(b{le=~"1([.]0*)?"}[5m])) of rate(t[5m]))");
  EXPECT_EQ(Events(Sloth("{events: {error_query: 'max(increase(b[{{.window}}])) # why', "
                         "total_query: 'sum(count_over_time(t[{{.window}}:]))'}}")),
            "bad (max(increase(b[5m])) # why\n) / 300 of (sum(count_over_time(t[5m:]))) / 300");
  EXPECT_EQ(Events(Sloth("{events: {error_query: b, total_query: 'increase(t[1m]) / 60'}}")),
            "bad b of increase(t[1m]) / 60");
  EXPECT_EQ(Events(Sloth("{raw: {error_ratio_query: 'avg_over_time(r[{{.window}}])'}}")),
            "bad share avg_over_time(r[5m])");
}

TEST_F(SloFormats, MetricsqlPassesOnlyWhereTheFileSaysSo) {
  const std::string sli = "{raw: {error_ratio_query: 'r[{{.window}}] default 0'}}";
  EXPECT_THAT(ErrorsIn(Sloth(sli)), HasSubstr("f:4: error_ratio_query: at \"default 0\""));
  EXPECT_EQ(EventsText(Read(Sloth(sli) + "slo_plugins: {chain: [{id: "
                                         "sloth.dev/contrib/validate_victoria_metrics/v1}]}")
                           .at(0)
                           .events),
            "bad share r[5m] default 0");
  const std::string pair = "{events: {error_query: 'sum by (x) (b)', total_query: 't default 1'}}";
  EXPECT_THAT(
      Read(Sloth(pair) + "slo_plugins: {chain: [{id: validate_victoria_metrics}]}").at(0).by,
      IsEmpty());
}

TEST_F(SloFormats, ObjectivesAreReadAsMeant) {
  const std::string sli = "{raw: {error_ratio_query: r}}";
  EXPECT_EQ(Read(Sloth(sli, "objective: 0.999")).at(0).rules.policy->objective.ratio(), 0.999);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("taken as 99.9%")));
  for (const std::string& whole :
       {Sloth(sli, "objective: 100.0"), OpenSlo(Ratio("g", "t"), "objectives: [{target: 1}]")}) {
    EXPECT_THAT(Read(whole), IsEmpty());
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("leaves no error budget")));
  }
}

TEST_F(SloFormats, PyrraCarriesOver) {
  const std::vector<RequestSlo> slos = Read(R"yaml(
apiVersion: pyrra.dev/v1alpha1
kind: ServiceLevelObjective
metadata:
  name: till-errors
  namespace: shop
  labels: {role: rules, pyrra.dev/team: shop}
  annotations: {pyrra.dev/runbook_url: "https://wiki/till", runbook: "https://other"}
spec:
  target: "99.5"
  window: 2w
  indicator:
    ratio:
      errors: {metric: 'sales_total{ok="no"}'}
      total: {metric: sales_total}
      grouping: [lane]
)yaml");
  ASSERT_THAT(slos, SizeIs(1));
  const RequestSlo& slo = slos[0];
  EXPECT_EQ(slo.name, "till-errors");
  EXPECT_EQ(EventsText(slo.events), R"(+sales_total{ok="no"} of +sales_total)");
  EXPECT_THAT(slo.by, ElementsAre("lane"));
  EXPECT_EQ(*slo.rules.policy,
            (slo::Policy{.objective = {995'000'000}, .window = {.length = std::chrono::days(14)}}));
  EXPECT_THAT(slo.rules.labels, ElementsAre(Pair("env", "prod"), Pair("team", "shop")));
  EXPECT_EQ(slo.runbook, "https://wiki/till");
  EXPECT_THAT(warnings_, IsEmpty());
  for (const char* off : {"alerting: {disabled: true}", "alerting: {burnrates: false}"}) {
    EXPECT_THAT(Read(Pyrra("{bool_gauge: {metric: up}}", off)).at(0).rules.policy->alerts.tiers,
                IsEmpty());
  }
}

TEST_F(SloFormats, PyrraHasThreeMoreIndicators) {
  EXPECT_EQ(Events(Pyrra(
                R"({latency: {success: {metric: 'd_bucket{le="1"}'}, total: {metric: d_count}}})")),
            R"(+d_count -d_bucket{le=~"1([.]0*)?"} of +d_count)");
  EXPECT_EQ(Events(Pyrra("{latencyNative: {latency: 250ms, total: {metric: d}}}")),
            "good histogram_fraction(0, 0.25, sum(rate(d[5m]))) * "
            "histogram_count(sum(rate(d[5m]))) >= 0 of histogram_count(sum(rate(d[5m])))");
  EXPECT_EQ(
      Events(Pyrra("{bool_gauge: {metric: up, grouping: [job, a.b]}}")),
      R"(good sum by (job, "a.b") (sum_over_time(up[5m])) / 300 of sum by (job, "a.b") (count_over_time(up[5m])) / 300)");
}

TEST_F(SloFormats, OpenSloAlphaHasSlothsNames) {
  const std::vector<RequestSlo> slos = Read(R"yaml(
apiVersion: openslo/v1alpha
kind: SLO
metadata: {name: fast}
spec:
  service: till
  timeWindows: [{count: 28, unit: Day}]
  objectives:
    - target: 0.99
      ratioMetrics:
        good: {source: prometheus, queryType: promql, query: "sum(rate(g[{{.window}}]))"}
        total: {source: prometheus, queryType: promql, query: "sum(rate(t[{{.window}}]))"}
    - target: 0.99
      ratioMetrics:
        good: {source: datadog, query: "sum:g{*}"}
        total: {source: datadog, query: "sum:t{*}"}
)yaml");
  ASSERT_THAT(slos, SizeIs(1));
  EXPECT_EQ(slos[0].name, "till-fast-0");
  EXPECT_EQ(EventsText(slos[0].events), "+t -g of +t");
  EXPECT_EQ(slos[0].rules.policy->window, slo::Window{.length = std::chrono::days(28)});
  EXPECT_THAT(warnings_,
              ElementsAre(HasSubstr(R"("till-fast-1" is skipped: its data is in "datadog")")));
}

TEST_F(SloFormats, OpenSloFollowsReferencesAcrossDocuments) {
  const std::vector<RequestSlo> slos = Read(R"yaml(
apiVersion: openslo/v1
kind: SLO
metadata: {name: sales, labels: {team: [shop, web]}}
spec:
  indicatorRef: failures
  objectives: [{target: 0.99}, {targetPercent: 99.9}]
---
- apiVersion: openslo/v1
  kind: SLI
  metadata: {name: failures}
  spec:
    ratioMetric:
      counter: true
      bad: {metricSource: {metricSourceRef: main, spec: {query: sum(b)}}}
      total: {metricSource: {metricSourceRef: main, spec: {promql: t}}}
- {apiVersion: openslo/v1, kind: DataSource, metadata: {name: main}, spec: {type: Prometheus}}
- {apiVersion: openslo/v1, kind: SLO, metadata: {name: lost}, spec: {indicatorRef: gone, objectives: [{target: 0.99}]}}
- {apiVersion: openslo.com/v2alpha, kind: SLO, metadata: {name: new}}
)yaml");
  ASSERT_THAT(slos,
              ElementsAre(Field(&RequestSlo::name, "sales"), Field(&RequestSlo::name, "sales-2")));
  EXPECT_EQ(EventsText(slos[1].events), "+b of +t");
  EXPECT_EQ(slos[1].rules.policy->objective.ratio(), 0.999);
  EXPECT_EQ(slos[1].rules.policy->window.length, std::chrono::days(7));
  EXPECT_EQ(slos[1].rules.labels.at("team"), "shop,web");
  EXPECT_THAT(warnings_,
              ElementsAre(HasSubstr("\"gone\" is not in this file"), HasSubstr("v2alpha")));
  EXPECT_EQ(file_.skipped, 2);
}

TEST_F(SloFormats, OpenSloTellsCountersFromRatesAndGauges) {
  EXPECT_EQ(Events(OpenSlo(Ratio("sum(g_total)", "sum(t_total)"))),
            "+t_total -g_total of +t_total");
  EXPECT_EQ(Events(OpenSlo(Ratio("rate(g[1m])", "rate(t[1m])", "counter: true"))), "+t -g of +t");
  EXPECT_EQ(Events(OpenSlo(Ratio("max(g)", "t", "counter: true"))),
            "good max(rate(g[5m])) of rate(t[5m])");
  EXPECT_EQ(Events(OpenSlo(Ratio("g_count", "t_count", "counter: false"))),
            "good g_count of t_count");
  EXPECT_EQ(Events(OpenSlo("{ratioMetric: {rawType: failure, raw: " + Metric("r") + "}}")),
            "bad share r");
  EXPECT_EQ(Events(OpenSlo("{ratioMetric: {rawType: success, raw: " + Metric("r") + "}}")),
            "good share r");
}

TEST_F(SloFormats, OpenSloThresholdsAndSlicesWeighMinutes) {
  EXPECT_EQ(Events(OpenSlo("{thresholdMetric: " + Metric("lag") + "}",
                           "objectives: [{op: lte, value: 0.5, target: 0.99}]")),
            "good share ((lag) >= -Inf) <= bool 0.5");
  const std::string sli = Ratio("g_total", "t_total");
  const std::string objectives =
      ", objectives: [{target: 0.99, timeSliceTarget: 0.95, timeSliceWindow: 10}]";
  const std::string share =
      "(sum((rate(g_total[10m]))) or 0 * sum((rate(t_total[10m])))) / (sum((rate(t_total[10m]))) > "
      "0)";
  EXPECT_EQ(Events(OpenSlo(sli, "budgetingMethod: RatioTimeslices" + objectives)),
            "good share " + share);
  EXPECT_EQ(Events(OpenSlo(sli, "budgetingMethod: Timeslices" + objectives)),
            "good share ((" + share + ") >= -Inf) >= bool 0.95");
}

TEST_F(SloFormats, OpenSloWindowsRollOrFollowTheCalendar) {
  const auto window = [this](const std::string& keys) {
    return Read(OpenSlo(Ratio("g", "t"),
                        "objectives: [{target: 0.99}], timeWindow: [{" + keys + "}]"))
        .at(0)
        .rules.policy->window;
  };
  EXPECT_EQ(window("duration: 1Q, isRolling: true"), slo::Window{.length = std::chrono::days(90)});
  const slo::Window month =
      window("duration: 1M, calendar: {startTime: 2026-02-01 00:00:00, timeZone: Europe/Berlin}");
  EXPECT_EQ(month.kind, slo::Window::Kind::kMonth);
  EXPECT_EQ(month.zone.name(), "Europe/Berlin");
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(window("duration: 1w, calendar: {startTime: 2026-02-01 00:00:00}").kind,
            slo::Window::Kind::kWeek);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("Monday")));
  EXPECT_EQ(window("duration: 1Y, isRolling: false"),
            slo::Window{.length = std::chrono::days(365)});
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("rolls over 365d")));
}

TEST_F(SloFormats, AMistakeIsRefusedWithItsLine) {
  const std::string raw = "{raw: {error_ratio_query: r}}";
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"targets: [a]", "f:1: expected Sloth's"},
           {"version: prometheus/v2", "f:1: version: must be prometheus/v1"},
           {"version: prometheus/v1\nservice: s", "slos: needs at least one"},
           {Sloth(raw) + "---\n[", "not valid YAML"},
           {Sloth("{}"), "f:4: sli: needs events, raw or plugin"},
           {Sloth(raw, ""), "f:4: objective: is required"},
           {Sloth(raw, "objective: 101"), "f:4: objective: \"101\" is out of range"},
           {Sloth("{events: {error_query: b}}"), "f:4: total_query: is required"},
           {Sloth("{raw: {error_ratio_query: 'r[{{.windw}}]'}}"), "the only template"},
           {"apiVersion: pyrra.dev/v1alpha1\nkind: ServiceLevel", "f:2: kind: "},
           {"apiVersion: openslo/v1\nkind: SLOs", "f:2: kind: \"SLOs\" is not known"},
           {Pyrra("{}"), "f:4: indicator: needs ratio"},
           {Pyrra("{ratio: {total: {metric: t}}}"), "f:4: errors: is required"},
           {Pyrra("{bool_gauge: {metric: min(up)}}"), "f:4: metric: must be only a selector"},
           {OpenSlo("{}"), "f:4: spec: needs ratioMetric"},
           {OpenSlo(Ratio("g{", "t")), "f:4: query: at the end"},
           {OpenSlo("{thresholdMetric: " + Metric("lag") + "}"), "f:4: op: is required"}}) {
    EXPECT_THAT(ErrorsIn(text), HasSubstr(error)) << text;
  }
}

}  // namespace
}  // namespace sloprobe::config::slo_formats
