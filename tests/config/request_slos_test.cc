#include "tests/config/request_slos.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "config/slo_files.h"
#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

std::string WithPrometheus(std::string_view rest) {
  return "prometheus: {url: 'http://p:9090'}\n" + std::string(rest);
}

std::vector<std::string> RequestSloNames(const RequestSloList& slos) {
  std::vector<std::string> names;
  names.reserve(slos.size());
  for (const auto& slo : slos) names.push_back(slo->name);
  return names;
}

TEST(PrometheusKey, TakesTheClientKeysAndHidesTheirSecrets) {
  const auto config = Loaded(R"(
prometheus:
  url: https://me:hunter1@p/prom/
  timeout: 5s
  replica_labels: [twin]
  http_headers: {X-Scope-OrgID: hunter2}
)");
  const PrometheusSource source = config->prometheus.value_or(PrometheusSource());
  EXPECT_EQ(source.url.Reveal(), "https://me:hunter1@p/prom");
  EXPECT_EQ(source.timeout, std::chrono::seconds(5));
  EXPECT_THAT(source.replica_labels, ElementsAre("twin"));
  EXPECT_EQ(source.client.http_headers.size(), 1);
  EXPECT_THAT(config->masked_yaml, AllOf(HasSubstr("twin"), Not(HasSubstr("hunter"))));
}

TEST(PrometheusKey, RefusesMistakes) {
  ExpectRefusals("", "",
                 {{"prometheus: {}", "url: is required"},
                  {"prometheus: http://p", "needs the key url"},
                  {"prometheus: {url: 'ftp://p'}", "url: "},
                  {"prometheus: {url: 'http://p/?token=1'}", "no query"},
                  {"prometheus: {url: 'http://p/api/v1/'}", "remove /api/v1"},
                  {"prometheus: {url: 'http://p', timeout: 0s}", "above zero"},
                  {"prometheus: {url: 'http://p', oauth2: {client_id: a, client_secret: b, "
                   "token_url: 'http://t'}}",
                   "not supported"},
                  {"slo_files: [a.yml]", "add prometheus"},
                  {"request_slos: [{name: r, bad: b, total: t}]", "add prometheus"}});
}

TEST(RequestSlos, TakeTheirKeysOverTheDefaults) {
  const auto config = Loaded(WithPrometheus(R"(
defaults: {interval: 1h, labels: {env: prod}, startup_grace: 1m, slo: {objective: 99.99, window: month, latency: 1s}}
request_slos:
  - name: slow
    good: d_bucket{le="0.5"}
    total: sum by (handler) (rate(d_count[5m]))
    by: handler
    max_values: 7
    labels: {team: shop}
    runbook: https://wiki/slow
    slo: {objective: 99}
  - {name: errors, bad: 'r{code=~"5.."}', total: 'r[5m]'}
)"));
  ASSERT_THAT(RequestSloNames(config->request_slos), ElementsAre("errors", "slow"));
  const RequestSlo& errors = *config->request_slos[0];
  EXPECT_EQ(EventsText(errors.events), R"(+r{code=~"5.."} of +r)");
  EXPECT_EQ(errors.rules.policy->objective.ratio(), 0.9999);
  const RequestSlo& slow = *config->request_slos[1];
  EXPECT_EQ(EventsText(slow.events), R"(+d_count -d_bucket{le=~"0[.]50*"} of +d_count)");
  EXPECT_THAT(slow.by, ElementsAre("handler"));
  EXPECT_EQ(slow.max_values, 7);
  EXPECT_THAT(slow.rules.labels, ElementsAre(Pair("env", "prod"), Pair("team", "shop")));
  EXPECT_EQ(slow.runbook, "https://wiki/slow");
  EXPECT_EQ(*slow.rules.policy, (slo::Policy{.objective = {990'000'000},
                                             .window = {.kind = slo::Window::Kind::kMonth}}));
  EXPECT_THAT(config->warnings, IsEmpty());
}

TEST(RequestSlos, RefuseMistakes) {
  ExpectRefusals(WithPrometheus("request_slos:\n- {name: r, "), "}",
                 {{"total: t", ":3: request_slos: needs bad or good"},
                  {"bad: b", "total: is required"},
                  {"bad: ' ', total: t", "bad: is required"},
                  {"bad: b, good: g, total: t", "cannot be used with bad"},
                  {"bad: t, total: t", "every event would be bad"},
                  {"bad: 'b{code=500}', total: t", ":3: bad: at \"500}\""},
                  {"bad: 'max(b{a=\"c\"})', total: t", "write only b{a=\"c\"}"},
                  {"bad: b offset 1h, total: t", "write only b"},
                  {"bad: 'sum by (x) (rate(b[5m]))', total: t", "add the key by: [x]"}});
  ExpectRefusals(WithPrometheus("request_slos:\n- {name: r, bad: b, total: t, "), "}",
                 {{"by: 'a, b'", "write a list"},
                  {"by: [a, a]", "listed twice"},
                  {"by: a, max_values: 1001", "from 1 to 1000"},
                  {"max_values: 5", "without by"},
                  {"labels: {request_slo: a}", "rename it"},
                  {"slo: {latency: 1s}", "count a bucket"},
                  {"latency: 1s", "count a bucket"},
                  {"interval: 1s", "not probed"},
                  {"depends_on: a", "never down"}});
}

TEST(RequestSlos, ShareNoNameAndHaveNoRelations) {
  ExpectRefusals(WithPrometheus("request_slos:\n- {name: r, bad: b, total: t, by: x}\n"), "",
                 {{"- {name: r, bad: b, total: t}", "the request SLO at sloprobe.yml:3"},
                  {"- {name: r/a/b, bad: b, total: t}", "could also be a value of \"r\""},
                  {"targets: [{name: r, url: a}]", "also the name of a target"},
                  {"targets: [{renamed_from: r, url: a}]", "a renamed target"},
                  {"targets: [r/healthz]", "could be named \"r/healthz\""},
                  {"targets: [a]\ncomposites: [{name: r, all_of: a}]", "a composite"},
                  {"composites: [{name: c, all_of: r/a}]", "is a request SLO"},
                  {"target_files: a\ntargets: [{url: a, depends_on: r}]", "is a request SLO"}});
}

TEST(RequestSlos, AreKnownToMaintenanceAndWarnOfUselessAlerts) {
  const auto config = Loaded(WithPrometheus(R"(request_slos:
- {name: split, bad: b, total: t, by: x}
- {name: whole, bad: b, total: t, slo: {objective: 90}}
maintenance: [{targets: [split, split/a, whole, whole/a], from: 2026-01-01, to: 2026-01-02}]
)"));
  EXPECT_THAT(config->warnings, ElementsAre(HasSubstr("\"whole\": objective 90% is so low"),
                                            HasSubstr("no target is named \"whole/a\"")));
}

TEST(RequestSlos, AreJoinedAcrossFiles) {
  const ScratchFolder folder;
  folder.Write("a.yml",
               WithPrometheus("request_slos: [{name: z, bad: b, total: t}]\nslo_files: x"));
  folder.Write("b.yml", "request_slos: [{name: y, bad: b, total: t}]\nslo_files: [y]");
  const auto config = Accepted(Load({.paths = {folder.path()}}));
  EXPECT_THAT(RequestSloNames(config->request_slos), ElementsAre("y", "z"));
  EXPECT_THAT(config->slo_files, ElementsAre(folder.path() + "/x", folder.path() + "/y"));
}

TEST(RequestSlos, AndCompositesSuggestOnlyKeysThatTheyTake) {
  for (const char* text : {"request_slos: [{name: r, bad: b, total: t, startup_grac: 1}]",
                           "targets: [a]\ncomposites: [{name: c, all_of: a, startup_grac: 1}]"}) {
    EXPECT_THAT(ErrorsOf(WithPrometheus(text)),
                AllOf(HasSubstr("unknown key"), Not(HasSubstr("startup_grace"))));
  }
}

class SloFilesTest : public testing::Test {
 protected:
  static std::string Objective(std::string_view name, std::string_view target = "99") {
    return fmt::format(R"(---
apiVersion: pyrra.dev/v1alpha1
kind: ServiceLevelObjective
metadata: {{name: {}}}
spec: {{target: {}, window: 2w, indicator: {{bool_gauge: {{metric: up}}}}}}
)",
                       name, target);
  }

  ScratchFolder folder_;
  std::shared_ptr<const Config> config_ = Loaded(WithPrometheus(
      "request_slos: [{name: own, bad: b, total: t}]\nslo_files: " + folder_.path() + "/*.yml"));
  SloFiles files_{config_};
};

TEST_F(SloFilesTest, FollowsFilesAsTheyComeAndGo) {
  EXPECT_FALSE(files_.Refresh().changed);
  EXPECT_THAT(RequestSloNames(files_.slos()), ElementsAre("own"));
  const std::string path =
      folder_.Write("a.yml", Objective("z") + Objective("a") + Objective("all", "100"));
  const SloFiles::Update update = files_.Refresh();
  EXPECT_TRUE(update.changed);
  EXPECT_THAT(update.warnings, ElementsAre(HasSubstr("a.yml:15: target: \"all\" is skipped")));
  EXPECT_THAT(RequestSloNames(files_.slos()), ElementsAre("a", "own", "z"));
  EXPECT_EQ(files_.skipped(), 1);
  EXPECT_FALSE(files_.Refresh().changed);

  std::filesystem::remove(path);
  EXPECT_TRUE(files_.Refresh().changed);
  EXPECT_THAT(RequestSloNames(files_.slos()), ElementsAre("own"));
  EXPECT_EQ(files_.skipped(), 0);
}

TEST_F(SloFilesTest, KeepsTheLastGoodSlosEvenThroughAReload) {
  folder_.Write("a.yml", Objective("a"));
  files_.Refresh();
  for (const std::string& bad : {Objective("b", "high"), std::string(), std::string("apiVer")}) {
    folder_.Write("a.yml", bad);
    EXPECT_THAT(files_.Refresh().errors, ElementsAre(HasSubstr("a.yml:")));
    EXPECT_THAT(files_.Refresh().errors, IsEmpty());
    EXPECT_EQ(files_.invalid_files(), 1);
  }
  SloFiles reloaded(config_, &files_);
  EXPECT_TRUE(reloaded.Refresh().changed);
  EXPECT_THAT(RequestSloNames(reloaded.slos()), ElementsAre("a", "own"));
}

TEST_F(SloFilesTest, LeavesOutARepeatedName) {
  folder_.Write("a.yml", Objective("a"));
  folder_.Write("b.yml", Objective("a", "95") + Objective("own") + Objective("b"));
  EXPECT_THAT(
      files_.Refresh().errors,
      ElementsAre(AllOf(HasSubstr("b.yml:4: "), HasSubstr("a.yml:4;")), HasSubstr("request_slos")));
  ASSERT_THAT(RequestSloNames(files_.slos()), ElementsAre("a", "b", "own"));
  EXPECT_EQ(files_.slos()[0]->rules.policy->objective.ratio(), 0.99);
  EXPECT_EQ(files_.skipped(), 2);
  EXPECT_EQ(files_.invalid_files(), 1);
}

}  // namespace
}  // namespace sloprobe::config
