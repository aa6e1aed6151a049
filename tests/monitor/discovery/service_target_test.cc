#include "monitor/discovery/service/service_target.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/status.h"
#include "config/load.h"
#include "monitor/discovery/selection.h"

namespace sloprobe::monitor {
namespace {

using ::testing::HasSubstr;

class AnnotationsTest : public ::testing::Test {
 protected:
  absl::StatusOr<config::Target> Annotate(const Labels& annotations) {
    const auto config = config::LoadText(R"(
modules:
  strict: {prober: http}
  with_password: {prober: http, http: {bearer_token: secret}}
  tcp: {prober: tcp}
  ping: {prober: icmp}
  socket: {prober: unix}
  chat: {prober: websocket}
kubernetes: {discover: true, modules: [http_2xx, strict, tcp, ping, socket, chat]}
)" + defaults_);
    if (!config.ok()) return config.status();
    return ServiceTarget(**config, {"dev", "web"}, service_, annotations);
  }

  // The URL, or why there is none.
  std::string Url(const Labels& annotations) {
    const absl::StatusOr<config::Target> target = Annotate(annotations);
    return target.ok() ? target->url.Reveal() : std::string(Message(target.status()));
  }

  Service service_{.ports = {{"dns", 53, false}, {"metrics", 9090}, {"tls", 443}}};
  std::string defaults_;
};

TEST_F(AnnotationsTest, OptingInTakesEitherAnnotationAndOursWins) {
  const auto asks = [](const Labels& annotations) {
    const nlohmann::json metadata = {{"annotations", annotations}};
    return Selection(*config::LoadText("kubernetes: {discover: true}"))
        .Choose(config::ObjectKind::kService, "dev", Metadata::Read(JsonView(metadata)))
        .has_value();
  };
  EXPECT_TRUE(asks({{"sloprobe.io/probe", "true"}}));
  EXPECT_TRUE(asks({{"prometheus.io/probe", " True"}}));
  EXPECT_TRUE(asks({{"sloprobe.io/probe", "yes"}})) << "so that the mistake is reported";
  EXPECT_FALSE(asks({{"sloprobe.io/probe", "false"}, {"prometheus.io/probe", "true"}}));
  EXPECT_FALSE(asks({{"prometheus.io/probe", "pushgateway"}}));
  EXPECT_FALSE(asks({{"sloprobe.io/port", "80"}}));
}

TEST_F(AnnotationsTest, EachAnnotationReachesTheTarget) {
  const auto target = Annotate({{"port", "8081"},
                                {"path", "/healthz?full=1"},
                                {"scheme", "HTTPS"},
                                {"module", "strict"},
                                {"interval", "3s"},
                                {"endpoints", "majority"},
                                {"runbook", "https://wiki.test/web"},
                                {"label.team", "shop"}});
  ASSERT_TRUE(target.ok()) << target.status();
  EXPECT_EQ(target->name, "dev/web");
  EXPECT_EQ(target->url.Reveal(), "https://web.dev.svc:8081/healthz?full=1");
  EXPECT_EQ(target->source, config::TargetSource::kKubernetes);
  EXPECT_EQ(target->module->name, "strict");
  EXPECT_EQ(target->interval, std::chrono::seconds(3));
  EXPECT_EQ(target->endpoints, config::EndpointRule::kMajority);
  EXPECT_EQ(target->runbook, "https://wiki.test/web");
  EXPECT_EQ(target->labels,
            (Labels{{"target_namespace", "dev"}, {"target_service", "web"}, {"team", "shop"}}));
}

TEST_F(AnnotationsTest, TheSloBlockIsReadAsInAFileAndTheShortAnnotationsGoOverIt) {
  defaults_ = "defaults: {slo: {window: 7d, objective: 95}}";
  const auto target = Annotate({{"slo", "objective: 99\nlatency: {threshold: 1s, objective: 90}\n"},
                                {"objective", "99,5"},
                                {"latency", "250ms"}});
  ASSERT_TRUE(target.ok()) << target.status();
  EXPECT_EQ(target->policy->window.length, std::chrono::days(7));
  EXPECT_EQ(target->policy->objective.ratio(), 0.995);
  EXPECT_EQ(target->policy->latency, (slo::LatencyObjective{Millis(250), {900'000'000}}));
  EXPECT_EQ(Annotate({{"latency", "1s"}})->policy->latency->objective.ratio(), 0.95);
  EXPECT_EQ(Annotate({{"interval", ""}})->policy->objective.ratio(), 0.95);
}

TEST_F(AnnotationsTest, ChoosesAPortAndItsScheme) {
  EXPECT_EQ(Url({}), "http://web.dev.svc:9090/");
  EXPECT_EQ(Url({{"port", "tls"}}), "https://web.dev.svc:443/");
  service_.ports.push_back({"http", 8080});
  EXPECT_EQ(Url({}), "http://web.dev.svc:8080/");
  service_.ports.clear();
  EXPECT_THAT(Url({}), HasSubstr("no TCP port"));
}

TEST_F(AnnotationsTest, WritesTheAddressAsTheModulesProberTakesIt) {
  EXPECT_EQ(Url({{"module", "tcp"}}), "web.dev.svc:9090");
  EXPECT_EQ(Url({{"module", "ping"}}), "web.dev.svc");
  EXPECT_EQ(Url({{"module", "chat"}, {"port", "443"}}), "wss://web.dev.svc:443/");
  EXPECT_THAT(Url({{"module", "socket"}}), HasSubstr("not a Service"));
}

TEST_F(AnnotationsTest, TheDefaultModuleMustBeListedToo) {
  defaults_ = "defaults: {module: strict}";
  EXPECT_EQ(Annotate({})->module->name, "strict");
  defaults_ = "defaults: {module: with_password}";
  EXPECT_EQ(Annotate({})->module->name, "http_2xx");
}

TEST_F(AnnotationsTest, CredentialsInDefaultsAreNotForWhoeverAnnotates) {
  defaults_ = "defaults: {http: {bearer_token: secret}}";
  EXPECT_FALSE(std::get<config::HttpProbe>(Annotate({})->module->probe).client.authorization);
}

TEST_F(AnnotationsTest, NamesTheAnnotationThatItRefuses) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"path", "@other.test/"},
      {"path", ".other.test"},
      {"path", "http://other.test/"},
      {"path", "/\\other.test"},
      {"path", "/a HTTP/1.1\r\nHost: other.test"},
      {"path", "/a#b"},
      {"port", "80@other.test"},
      {"port", "0"},
      {"port", "65536"},
      {"port", "Web!"},
      {"scheme", "http://other.test/?"},
      {"scheme", "file"},
      {"module", "with_password"},
      {"probe", "yes"},
      {"intervall", "1s"},
      {"interval", "soon"},
      {"objective", "100"},
      {"latency", "fast"},
      {"endpoints", "some"},
      {"runbook", "javascript:alert(1)"},
      {"min-ready", "2"},
      {"lease", "a/b/c"},
      {"slo", "99.9"},
      {"slo", "{objectve: 99}"},
      {"slo", "{window: [}"},
      {"maintenance-until", "tomorrow"},
      {"maintenance-until", "2026-11-03T22:00:00"},
      {"label.target_namespace", "prod"}};
  for (const auto& [name, value] : mistakes) {
    const absl::Status status = Annotate({{name, value}}).status();
    EXPECT_THAT(std::string(Message(status)), HasSubstr(name)) << value;
  }
  EXPECT_FALSE(Annotate({{"label.job", "mine"}}).ok());
  EXPECT_THAT(Url({{"objective", "x"}}),
              testing::StartsWith(R"(sloprobe.io/objective: "x" is not)"));
}

TEST_F(AnnotationsTest, RefusesAnExternalName) {
  service_.external_name = true;
  EXPECT_THAT(Url({}), HasSubstr("ExternalName"));
}

}  // namespace
}  // namespace sloprobe::monitor
