#include "monitor/discovery/workload/pod_probes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "monitor/rounds/kubelet_probe.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

PodProbes ProbesOfSpec(const std::string& spec) {
  const nlohmann::json parsed = nlohmann::json::parse(spec);
  return ReadPodProbes(JsonView(parsed));
}

PodProbes ProbesOfContainer(const std::string& members) {
  return ProbesOfSpec(R"({"containers": [{"name": "main", )" + members + "}]}");
}

prober::ProbeRequest RequestFor(const ContainerProbe& probe,
                                std::string_view address = "192.0.2.7") {
  prober::ProbeRequest request;
  AimAsKubelet(probe, *IpAddress::Parse(address), request);
  return request;
}

TEST(PodProbes, EachLastingContainerGivesItsReadinessProbeElseItsLivenessProbe) {
  const PodProbes pod = ProbesOfSpec(R"({
    "initContainers": [
      {"name": "once", "readinessProbe": {"tcpSocket": {"port": 1}}},
      {"name": "native", "restartPolicy": "Always", "livenessProbe": {"grpc": {"port": 2}}}],
    "containers": [
      {"name": "sidecar", "ports": [{"name": "http", "containerPort": 3}]},
      {"name": "both", "ports": [{"name": "http", "containerPort": 4}],
       "readinessProbe": {"httpGet": {"port": "http", "path": "/ready", "scheme": "HTTPS"}},
       "livenessProbe": {"httpGet": {"port": 5}}},
      {"name": "exec", "readinessProbe": {"exec": {}}, "livenessProbe": {"httpGet": {"port": "6"}}}]})");
  std::vector<std::string> targets;
  targets.reserve(pod.probes.size());
  for (const ContainerProbe& probe : pod.probes)
    targets.push_back(RequestFor(probe).target.Reveal());
  EXPECT_THAT(targets,
              ElementsAre("https://192.0.2.7:4/ready", "http://192.0.2.7:6/", "192.0.2.7:2"));
}

TEST(PodProbes, SaysWhyThereIsNone) {
  EXPECT_THAT(ProbesOfContainer(R"("startupProbe": {"tcpSocket": {"port": 1}})").why_none,
              HasSubstr("no container has"));
  EXPECT_THAT(ProbesOfContainer(R"("livenessProbe": {"tcpSocket": {"port": "web"}})").why_none,
              HasSubstr(R"(names the port "web")"));
  for (const std::string action : {"httpGet", "tcpSocket"}) {
    const PodProbes pod = ProbesOfContainer(R"("readinessProbe": {")" + action +
                                            R"(": {"host": "other.test", "port": 80}})");
    EXPECT_TRUE(pod.probes.empty());
    EXPECT_THAT(pod.why_none, HasSubstr(R"(goes to the host "other.test")"));
  }
}

TEST(PodProbes, NoPathLeadsAwayFromThePod) {
  const std::vector<std::pair<std::string, std::string>> paths = {
      {"healthz", "/healthz"},
      {"/a?b=c#d", "/a?b=c"},
      {"?full=1", "/?full=1"},
      {"@other.test/", "/@other.test/"},
      {"//other.test/a", "/a"},
      {"https://other.test/a", "/a"},
      {"/to?url=http://other.test/", "/to?url=http://other.test/"},
      {"/a b\r\nHost: x", "/a%20b%0D%0AHost:%20x"},
      {"/caf\u00e9", "/caf%C3%A9"}};
  for (const auto& [written, sent] : paths) {
    const PodProbes pod =
        ProbesOfContainer(R"("readinessProbe": {"httpGet": {"port": 80, "path": )" +
                          nlohmann::json(written).dump() + "}}");
    EXPECT_EQ(RequestFor(pod.probes.at(0), "2001:db8::7").target.Reveal(),
              "http://[2001:db8::7]:80" + sent);
  }
}

TEST(PodProbes, HaveTheKubeletsTimeoutHeadersAndStatuses) {
  const auto headers_of = [](const prober::ProbeRequest& request) {
    std::vector<std::string> lines;
    for (const auto& [name, value] : std::get<config::HttpProbe>(request.module->probe).headers) {
      lines.push_back(name + ": " + value.value.Reveal());
    }
    return lines;
  };
  const prober::ProbeRequest plain =
      RequestFor(ProbesOfContainer(R"("readinessProbe": {"httpGet": {"port": 80}})").probes.at(0));
  EXPECT_EQ(plain.timeout, 1s);
  EXPECT_THAT(headers_of(plain),
              ElementsAre(testing::StartsWith("User-Agent: kube-probe/"), "Accept: */*"));
  const std::vector<int>& statuses =
      std::get<config::HttpProbe>(plain.module->probe).valid_status_codes;
  EXPECT_EQ(std::pair(statuses.front(), statuses.back()), std::pair(200, 399));

  const prober::ProbeRequest own = RequestFor(ProbesOfContainer(R"("readinessProbe": {
      "timeoutSeconds": 30, "httpGet": {"port": 80, "httpHeaders": [
        {"name": "accept", "value": ""}, {"name": "user-agent", "value": "mine"}]}})")
                                                  .probes.at(0));
  EXPECT_EQ(own.timeout, 30s);
  EXPECT_THAT(headers_of(own), ElementsAre("user-agent: mine"));
}

}  // namespace
}  // namespace sloprobe::monitor
