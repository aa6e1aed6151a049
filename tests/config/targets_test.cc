#include <chrono>
#include <string>

#include "config/make_target.h"
#include "config/target_rules.h"
#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace): only literals.
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

Target OnlyTarget(std::string_view text) { return *Loaded(text)->targets.at(0); }

TEST(Targets, AUrlAloneGetsTheBuiltInDefaults) {
  const Target target = OnlyTarget("targets: [karpenter.dev.svc:8081/healthz]");
  EXPECT_EQ(target.name, "karpenter.dev.svc:8081/healthz");
  EXPECT_EQ(target.url.Reveal(), target.name);
  EXPECT_EQ(target.interval, 10s);
  EXPECT_EQ(target.timeout, 5s);
  EXPECT_EQ(*target.policy, slo::Policy());
  EXPECT_EQ(target.module->name, "http_2xx");
  EXPECT_FALSE(std::get<HttpProbe>(target.module->probe).address.prefer_ip6);
}

TEST(Targets, TheDefaultNameHoldsNoSecret) {
  EXPECT_EQ(OnlyTarget("targets: ['https://ann:pw@a.test/x?key=1']").name, "https://a.test/x?key=");
}

TEST(Targets, ReadsEveryKey) {
  const Target target = OnlyTarget(R"(
targets:
  - name: " checkout "
    url: " https://a.test/ "
    interval: 5s
    timeout: 2s
    labels: {team: shop}
    runbook: https://wiki.test/a
    failure_threshold: 4
    success_threshold: 2
    startup_grace: 10m
    endpoints: Majority
    renamed_from: cart
    slo:
      objective: 99.95
      window: MONTH
      timezone: Europe/Berlin
      latency: {threshold: 250ms, objective: 99}
      alerts:
        style: workbook
        min_failures: 2
        tiers: [{severity: ticket, short: 5m, long: 1h, factor: 14.4}]
)");
  EXPECT_EQ(target.name, "checkout");
  EXPECT_EQ(target.url.Reveal(), "https://a.test/");
  EXPECT_EQ(target.interval, 5s);
  EXPECT_EQ(target.timeout, 2s);
  EXPECT_THAT(target.labels, ElementsAre(Pair("team", "shop")));
  EXPECT_EQ(target.runbook, "https://wiki.test/a");
  EXPECT_EQ(target.endpoints, EndpointRule::kMajority);
  EXPECT_EQ(target.renamed_from, "cart");
  slo::Policy expected = {.objective = {999'500'000},
                          .latency = slo::LatencyObjective{250ms, {990'000'000}},
                          .window = {.kind = slo::Window::Kind::kMonth},
                          .alerts = {slo::AlertPolicy::Style::kWorkbook,
                                     2,
                                     {{slo::Severity::kTicket, 5min, 1h, 14'400}}},
                          .failure_threshold = 4,
                          .success_threshold = 2,
                          .startup_grace = 10min};
  ASSERT_TRUE(absl::LoadTimeZone("Europe/Berlin", &expected.window.zone));
  EXPECT_EQ(*target.policy, expected);
}

TEST(Targets, AnObjectiveMeansTheSameHoweverItIsWritten) {
  for (const char* text : {"99.95", "99.95%", " 99.95 % ", "99,95", "0.9995", "99.950", ".9995"}) {
    EXPECT_EQ(ParseObjective(text).value().parts_per_billion, 999'500'000) << text;
  }
  EXPECT_EQ(ParseObjective("1%").value().parts_per_billion, 10'000'000);
  EXPECT_EQ(ParseObjective("0.5%").value().parts_per_billion, 5'000'000);
  EXPECT_EQ(ParseObjective("99.9999999").value().parts_per_billion, 999'999'999);
}

TEST(Targets, DefaultsMergeKeyByKey) {
  const auto config = Loaded(R"(
modules:
  api: {prober: http, timeout: 3s, http: {method: POST, headers: {A: module, B: module}}}
defaults:
  module: api
  labels: {team: shop, tier: web}
  slo: {objective: 99, window: 7d, latency: 1s}
  http: {headers: {B: defaults, C: defaults}, bearer_token: t}
targets:
  - url: a.test
    labels: {tier: db, team: null}
    slo: {objective: 99.5}
    http: {headers: {C: target}, bearer_token: null}
  - {url: b.test, slo: {latency: null}}
)");
  const Target& target = *config->targets[0];
  EXPECT_THAT(target.labels, ElementsAre(Pair("tier", "db")));
  EXPECT_EQ(target.timeout, 3s);
  EXPECT_EQ(target.policy->window.length, 7 * 24h);
  EXPECT_EQ(target.policy->latency, (slo::LatencyObjective{1s, {995'000'000}}));
  const auto& http = std::get<HttpProbe>(target.module->probe);
  EXPECT_EQ(http.method, "POST");
  EXPECT_FALSE(http.client.authorization);
  std::string headers;
  for (const Header& header : http.headers) headers += header.name + header.value.value.Reveal();
  EXPECT_EQ(headers, "AmoduleBdefaultsCtarget");

  EXPECT_FALSE(config->targets[1]->policy->latency);
  EXPECT_TRUE(std::get<HttpProbe>(config->targets[1]->module->probe).client.authorization);
  EXPECT_FALSE(std::get<HttpProbe>(config->modules.at("api")->probe).client.authorization);
}

TEST(Targets, TheTimeoutIsNeverAboveTheInterval) {
  EXPECT_EQ(OnlyTarget("targets: [{url: a, interval: 1s}]").timeout, 1s);
  const auto config = Loaded("targets: [{url: a, interval: 1s, timeout: 2s}]");
  EXPECT_EQ(config->targets[0]->timeout, 1s);
  EXPECT_THAT(config->warnings, ElementsAre("sloprobe.yml:1: timeout: is cut to the interval, 1s"));
}

TEST(Targets, AUnixSocketIsAlwaysProbedAsAService) {
  const auto config = Loaded(R"(
modules: {socket: {prober: unix}}
defaults: {endpoints: all, module: socket}
targets: [/run/a.sock]
)");
  EXPECT_EQ(config->targets.at(0)->endpoints, EndpointRule::kService);
  EXPECT_EQ(MakeTarget(*config, {.url = "/run/b.sock"})->endpoints, EndpointRule::kService);
}

TEST(Targets, TheSchemeChoosesAModule) {
  const auto config = Loaded(R"(
modules: {mine: {prober: tcp}}
defaults: {module: mine}
targets: ['a:1', 'tcp://a:1', 'tls://a:1', 'HTTPS://a', 'grpc://a:1', 'grpcs://a', 'icmp://::1',
          'ws://a/x', 'wss://[::1]:8']
)");
  std::string modules;
  for (const auto& target : config->targets) modules += target->module->name + " ";
  EXPECT_EQ(modules,
            "mine mine tls_connect http_2xx grpc_health grpc_tls_health icmp websocket websocket ");
}

TEST(Targets, LikeTargetsShareTheirModuleAndPolicy) {
  const TargetList targets = Loaded(R"(
targets:
  - {url: a, http: {method: HEAD}, slo: {objective: 99}}
  - {url: b, http: {method: HEAD}, slo: {objective: 99%}}
  - {url: c, http: {method: POST}, slo: {objective: 98}}
)")
                                 ->targets;
  EXPECT_EQ(targets[0]->module, targets[1]->module);
  EXPECT_EQ(targets[0]->policy, targets[1]->policy);
  EXPECT_NE(targets[0]->module, targets[2]->module);
  EXPECT_NE(*targets[0]->policy, *targets[2]->policy);
}

TEST(Targets, LikeTargetsShareOneWarning) {
  EXPECT_THAT(
      Loaded("defaults: {interval: 1m}\ntargets: [a, b, c]")->warnings,
      ElementsAre(HasSubstr("sloprobe.yml:2: targets: \"a\" and 2 more: interval 1m is too")));
  EXPECT_THAT(Loaded("targets: [a]")->warnings, IsEmpty());
}

TEST(Targets, RefusesBadSettings) {
  ExpectRefusals(
      "targets: [{url: a.test, ", "}]",
      {{"interval: 10", "interval: 10 needs a unit, such as 10s"},
       {"interval: 99ms", "use 100ms to 1d"},
       {"timeout: 0s", "timeout: must be above zero"},
       {"endpoints: majorty", "did you mean majority?"},
       {"module: http_2x", "did you mean http_2xx?"},
       {R"(name: "a\nb")", "control character"},
       {"labels: {job: x}", "job: sloprobe or Prometheus sets the label job"},
       {"labels: {window: x}", "sets the label window"},
       {"labels: {__x: x}", "is not a label name"},
       {"labels: {a-b: x}", "is not a label name"},
       {"labels: [a]", "labels: expected lines of"},
       {"runbook: 'javascript:alert(1)'", "must start with https://"},
       {"failure_threshold: 0", "from 1 to 1000"},
       {"tcp: {tls: true}", "tcp: has no effect"},
       {"http: {metod: GET}", "metod: unknown key; did you mean method?"},
       {"http: {enable_http3: true, enable_http2: false}", "cannot run: enable_http3"},
       {"renamed_from: a.test", "is still in use"},
       {"slo: {objectve: 99}", "objectve: unknown key; did you mean objective?"},
       {"slo: {objective: 100}", "no error budget"},
       {"slo: {objective: 1}", "1 could mean"},
       {"slo: {objective: 0}", "out of range"},
       {"slo: {objective: 999}", "out of range"},
       {"slo: {objective: nan}", "not a percentage"},
       {"slo: {window: 30}", "needs a unit"},
       {"slo: {window: mnth}", "did you mean month?"},
       {"slo: {timezone: /etc/localtime}", "not a time zone"},
       {"slo: {latency: {objective: 99}}", "threshold: is required"},
       {"slo: {alerts: {tiers: [{severity: page, short: 2h, long: 1h, factor: 2}]}}", "above long"},
       {"slo: {alerts: {tiers: [{severity: page, short: 1h, long: 2h, factor: 0}]}}", "factor:"}});
}

TEST(Targets, RefusesMalformedAddresses) {
  ExpectRefusals("targets: [", "]",
                 {{"''", "a URL is required"},
                  {"{name: a}", "url: a URL is required"},
                  {"'http://'", "has no host"},
                  {"'http:/a.test'", "needs a port from 1 to 65535"},
                  {"'a.test:65536'", "needs a port from 1 to 65535"},
                  {"'a..test'", "malformed host name"},
                  {"'a%2etest'", "malformed host name"},
                  {"'a:1:2'", "malformed host name"},
                  {"'http:///a.test'", "has no host"},
                  {"'a.test/b c'", "write it as %20"},
                  {R"("a.test/\r\nX:1")", "control character"},
                  {"'::1'", "needs brackets"},
                  {"'[::g]:80'", "malformed IPv6"},
                  {"'http://[fe80::1%25eth0]/'", "IPv6 zone"},
                  {"'tcp://[fe80::1%eth0]:80'", "IPv6 zone"},
                  {"'icmp://fe80::1%eth0'", "IPv6 zone"},
                  {"'tcp://bücher.test:80'", "host name in ASCII"},
                  {"{url: 'a.test:1/', module: tcp_connect}", "only a host and port"},
                  {"'ftp://a.test'", "no module is built in for \"ftp://\""},
                  {"'tcp://a.test'", "needs a port"},
                  {"'tcp://a.test:1/x'", "only a host and port"},
                  {"'icmp://a.test:1'", "must not have a port"},
                  {"{url: 'tls://a:1', module: tcp_connect}", "needs tls: true"},
                  {"{url: 'ws://a', module: http_2xx}", "must start with http://"},
                  {"a,\n  a",
                   "sloprobe.yml:2: targets: \"a\" is also the name of the target at "
                   "sloprobe.yml:1"}});
}

TEST(Targets, AnInternationalHostLoadsEvenWithoutAnAsciiForm) {
  EXPECT_EQ(OnlyTarget("targets: ['http://☃.test/']").url.Reveal(), "http://☃.test/");
}

TEST(Targets, AnErrorShowsNoSecret) {
  const std::string errors = ErrorsOf(R"(
targets:
  - https://ann:hunter2@a.test:0/?key=hunter2
  - https://ann:hunter2/x@a.test/
  - {url: a, http: {headers: {X: "hunter2\n"}, proxy_url: "ftp://ann:hunter2@b"}}
)");
  EXPECT_EQ(std::ranges::count(errors, '\n'), 3) << errors;
  EXPECT_THAT(errors, testing::Not(HasSubstr("hunter2")));
}

TEST(Targets, DefaultsAreCheckedWithoutATarget) {
  ExpectRefusals("defaults: {", "}",
                 {{"url: a", "url: unknown key"},
                  {"module: none", "there is no module"},
                  {"dns: {query_typ: A}", "did you mean query_type?"}});
}

TEST(MakeTarget, LaysADraftOverTheDefaults) {
  const auto config =
      Loaded("defaults: {interval: 2s, labels: {a: b}, slo: {window: 7d, latency: 250ms}}");
  const Target target = MakeTarget(*config, {.source = TargetSource::kFile,
                                             .url = "a.test/x",
                                             .name = "dev/a",
                                             .objective = "99%",
                                             .labels = {{"target_service", "a"}}})
                            .value();
  EXPECT_EQ(target.name, "dev/a");
  EXPECT_EQ(target.timeout, 2s);
  EXPECT_THAT(target.labels, ElementsAre(Pair("a", "b"), Pair("target_service", "a")));
  EXPECT_EQ(target.policy->window.length, 7 * 24h);
  EXPECT_EQ(target.policy->latency, (slo::LatencyObjective{250ms, {990'000'000}}));
  EXPECT_EQ(MakeTarget(*config, {.url = "a", .objective = "99.9"})->policy,
            MakeTarget(*config, {.url = "b"})->policy);
}

TEST(MakeTarget, AnAdoptedTargetGetsNoCredentialsFromDefaults) {
  const auto config = Loaded("defaults: {http: {bearer_token: t}}");
  const auto has_token = [&config](TargetSource source) {
    const Target target = MakeTarget(*config, {.source = source, .url = "a"}).value();
    return std::get<HttpProbe>(target.module->probe).client.authorization.has_value();
  };
  EXPECT_TRUE(has_token(TargetSource::kFile));
  EXPECT_FALSE(has_token(TargetSource::kAdopted));
}

TEST(MakeTarget, AnAdoptedNameTellsHostnamesAndModulesApart) {
  const auto config = Loaded("");
  TargetDraft draft = {.source = TargetSource::kAdopted, .url = "a:1", .module = "http_2xx"};
  EXPECT_EQ(MakeTarget(*config, draft)->name, "a:1");
  draft.hostname = "b";
  draft.module = "tls_connect";
  EXPECT_EQ(MakeTarget(*config, draft)->name, "a:1@b#tls_connect");
}

TEST(MakeTarget, TheErrorNamesTheField) {
  const auto config = Loaded(R"(
modules: {empty: null, file: {prober: http, http: {body_file: x}}}
defaults: {http: {body: x}}
)");
  const std::pair<TargetDraft, const char*> cases[] = {
      {{}, "url: is required"},
      {{.url = "a:b"}, "url: "},
      {{.url = "a", .name = "\xff"}, "name: "},
      {{.url = "a", .hostname = "a\r\nX: 1"}, "hostname: "},
      {{.url = "a", .module = "other"}, "module: there is no"},
      {{.url = "a", .module = "empty"}, "module: module \"empty\" has no prober"},
      {{.url = "a", .module = "file"}, "module: \"file\" does not go with defaults"},
      {{.url = "a", .objective = "100"}, "objective: "},
      {{.url = "a", .labels = {{"slo", "x"}}}, "label: "}};
  for (const auto& [draft, start] : cases) {
    EXPECT_THAT(std::string(Message(MakeTarget(*config, draft).status())),
                testing::StartsWith(start));
  }
}

}  // namespace
}  // namespace sloprobe::config
