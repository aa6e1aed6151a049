#include "monitor/discovery/annotations.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <vector>

#include "base/status.h"
#include "config/load.h"

namespace sloprobe::monitor {
namespace {

using ::testing::HasSubstr;

class AnnotationsTest : public ::testing::Test {
 protected:
  absl::StatusOr<config::Target> Annotate(const Labels& annotations) {
    service_.annotations.clear();
    for (const auto& [name, value] : annotations)
      service_.annotations["sloprobe.io/" + name] = value;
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
    return AnnotatedTarget(**config, {"dev", "web"}, service_);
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
    return AsksForProbe({.annotations = annotations});
  };
  EXPECT_TRUE(asks({{"sloprobe.io/probe", "true"}}));
  EXPECT_TRUE(asks({{"prometheus.io/probe", " True"}}));
  EXPECT_TRUE(asks({{"sloprobe.io/probe", "yes"}})) << "so that the mistake is reported";
  EXPECT_FALSE(asks({{"sloprobe.io/probe", "false"}, {"prometheus.io/probe", "true"}}));
  EXPECT_FALSE(asks({{"prometheus.io/probe", "pushgateway"}}));
  EXPECT_FALSE(asks({{"sloprobe.io/port", "80"}}));
}

TEST_F(AnnotationsTest, EachAnnotationReachesTheTarget) {
  const auto target = Annotate({{"port", " 8081"},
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
      {"port", "web"},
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
      {"label.target_namespace", "prod"}};
  for (const auto& [name, value] : mistakes) {
    const absl::Status status = Annotate({{name, value}}).status();
    EXPECT_THAT(std::string(Message(status)), HasSubstr(name)) << value;
  }
  EXPECT_FALSE(Annotate({{"label.job", "mine"}}).ok());
}

TEST_F(AnnotationsTest, RefusesAnExternalName) {
  service_.external_name = true;
  EXPECT_THAT(Url({}), HasSubstr("ExternalName"));
}

}  // namespace
}  // namespace sloprobe::monitor
