#include "monitor/discovery/service/service_finder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "monitor/discovery/api/decode.h"
#include "monitor/discovery/workload/pod.h"
#include "tests/monitor/discovery/fake_api.h"

namespace sloprobe::monitor {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using State = ServicePods::State;

class ServiceFinderTest : public ::testing::Test {
 protected:
  void SetUp() override {
    SetScope({""}, {.home_namespace = "dev"});
    PutService({"dev", "web"},
               R"({"spec": {"ports": [{"name": "dns", "port": 80, "protocol": "UDP"},
                                                     {"name": "http", "port": 80}]}})");
    PutService({"dev", "away"}, R"({"spec": {"type": "ExternalName"}})");
    finder_.table().CompleteList("", {{"dev", "web"}, {"dev", "away"}});
    finder_.slices().CompleteList("", {});
  }

  void SetScope(const Namespaces& watched, const ClusterNames& names) {
    finder_.table().SetScope(watched);
    finder_.slices().SetScope(watched);
    finder_.SetNames(names);
  }

  void PutService(const ObjectKey& key, std::string_view text = "{}") {
    nlohmann::json object = nlohmann::json::parse(text);
    object["metadata"]["name"] = key.name;
    finder_.table().Put(key, JsonView(object));
  }

  void PutSlice(std::string_view name, const std::vector<std::string>& endpoints,
                std::string_view ports = R"({"name":"dns","port":53},{"name":"http","port":8080})",
                std::string_view service = "web") {
    const std::string slice =
        fmt::format(R"({{"metadata":{{"namespace":"dev","name":"{}","labels":{{"{}":"{}"}}}},)"
                    R"("ports":[{}],"endpoints":[{}]}})",
                    name, "kubernetes.io/service-name", service, ports, fmt::join(endpoints, ","));
    const auto page = DecodePage(ListJson({slice}, 1, "", "EndpointSliceList"), finder_.slices());
    ASSERT_TRUE(page.ok()) << page.status();
  }

  static std::string Endpoint(std::string_view pod, std::string_view address, bool ready = true) {
    return fmt::format(
        R"({{"addresses":["{}"],"conditions":{{"ready":{}}},"targetRef":{{"name":"{}"}}}})",
        address, ready, pod);
  }

  std::vector<std::string> Pods(uint16_t port = 80) const {
    std::vector<std::string> pods;
    for (const ServicePod& pod : finder_.FindService("web.dev.svc", port).pods) {
      std::string text = pod.name;
      for (const IpAddress& address : pod.addresses) text += " " + address.WithPort(pod.port);
      pods.push_back(text + (pod.ready ? "" : " unready"));
    }
    return pods;
  }

  State StateOf(std::string_view host) const { return finder_.FindService(host, 80).state; }

  Table<WorkloadPod> pods_{kPods, {}};
  ServiceFinder finder_{pods_};
};

TEST_F(ServiceFinderTest, KnowsAServiceByEachOfItsNames) {
  for (const char* host : {"web", "web.dev", "WEB.Dev.svc", "web.dev.svc.cluster.local",
                           "web.dev.svc.cluster.local."}) {
    EXPECT_TRUE(finder_.FindService(host, 80).port_listed) << host;
  }
}

TEST_F(ServiceFinderTest, GivesEachChangeOfAServiceOnce) {
  constexpr std::string_view kAnnotated =
      R"({"metadata": {"annotations": {"sloprobe.io/probe": "true"}}})";
  finder_.TakeChanges();
  for (const char* name : {"deleted", "same", "stripped"}) PutService({"dev", name}, kAnnotated);
  EXPECT_EQ(finder_.TakeChanges().size(), 3);

  PutService({"dev", "added"}, kAnnotated);
  finder_.table().Erase({"dev", "deleted"});
  PutService({"dev", "same"}, kAnnotated);
  PutService({"dev", "stripped"});
  EXPECT_THAT(finder_.TakeChanges(),
              ElementsAre(ObjectKey{"dev", "added"}, ObjectKey{"dev", "deleted"},
                          ObjectKey{"dev", "stripped"}));
  EXPECT_FALSE(finder_.has_changes());
}

TEST_F(ServiceFinderTest, LeavesOtherNamesToDns) {
  for (const char* host :
       {"example.com", "web.dev.", "web.dev.svc.", "web.dev.svc.example.com", "pod.web.dev.svc",
        "dev.svc.cluster.local", "other", "192.0.2.1", "::1", "away.dev.svc", "", "."}) {
    EXPECT_EQ(StateOf(host), State::kNotAService) << host;
  }
}

TEST_F(ServiceFinderTest, AMissingServiceHasNoPods) {
  EXPECT_EQ(StateOf("gone.dev.svc"), State::kMissing);
  EXPECT_THAT(finder_.FindService("gone.dev.svc", 80).pods, IsEmpty());
}

TEST_F(ServiceFinderTest, FollowsTheClustersOwnDomain) {
  EXPECT_EQ(ClusterDomain("nameserver 10.0.0.1\n"), "cluster.local");
  SetScope({""}, {.domain = ClusterDomain("search dev.svc.k8s.test svc.k8s.test.\n")});
  EXPECT_EQ(finder_.domain(), "k8s.test");
  EXPECT_EQ(StateOf("web.dev.svc.k8s.test"), State::kKnown);
  EXPECT_EQ(StateOf("web.dev.svc.cluster.local"), State::kNotAService);
}

TEST_F(ServiceFinderTest, ANamespaceIsUnknownUntilBothResourcesAreListed) {
  SetScope({"dev"}, {});
  EXPECT_EQ(StateOf("web.dev.svc"), State::kKnown);
  EXPECT_EQ(StateOf("cart.shop.svc"), State::kNotAService);

  SetScope({"dev", "shop"}, {});
  EXPECT_EQ(StateOf("cart.shop.svc"), State::kUnknown);
  PutService({"shop", "cart"});
  finder_.table().CompleteList("shop", {{"shop", "cart"}});
  EXPECT_EQ(StateOf("cart.shop.svc"), State::kUnknown);
  finder_.slices().CompleteList("shop", {});
  EXPECT_EQ(StateOf("cart.shop.svc"), State::kKnown);
  EXPECT_TRUE(finder_.FindService("web.dev.svc", 80).port_listed);
}

TEST_F(ServiceFinderTest, MapsAListedPortAndPassesAnUnlistedOneThrough) {
  PutSlice("old", {Endpoint("a", "10.0.0.1")});
  PutSlice("new", {Endpoint("b", "10.0.0.2", false)}, R"({"name":"http","port":9090})");
  PutSlice("portless", {Endpoint("c", "10.0.0.3")}, "");
  EXPECT_THAT(Pods(), ElementsAre("a 10.0.0.1:8080", "b 10.0.0.2:9090 unready"));
  EXPECT_THAT(Pods(8081),
              ElementsAre("a 10.0.0.1:8081", "b 10.0.0.2:8081 unready", "c 10.0.0.3:8081"));
  EXPECT_FALSE(finder_.FindService("web", 8081).port_listed);
}

TEST_F(ServiceFinderTest, CountsEachPodOnce) {
  PutSlice("1", {Endpoint("dual", "fd00::1"), Endpoint("replaced", "10.0.0.7", false)});
  PutSlice("2", {Endpoint("dual", "10.0.0.1"), Endpoint("replaced", "10.0.0.8")});
  PutSlice("3", {Endpoint("dual", "10.0.0.1"), Endpoint("replaced", "10.0.0.7", false)});
  EXPECT_THAT(Pods(), ElementsAre("dual 10.0.0.1:8080 [fd00::1]:8080", "replaced 10.0.0.8:8080"));
}

TEST_F(ServiceFinderTest, TellsNamelessEndpointsApartByAddressAndTakesThemAsReady) {
  PutSlice("1", {R"({"addresses":["10.0.0.1"]})", R"({"addresses":["10.0.0.2","10.0.0.9"]})",
                 R"({"addresses":["10.0.0.1"]})", R"({"addresses":["db.example.com"]})",
                 R"({"addresses":[]})", R"({"addresses":7,"conditions":[]})", "null"});
  EXPECT_THAT(Pods(), ElementsAre(" 10.0.0.1:8080", " 10.0.0.2:8080"));
}

TEST_F(ServiceFinderTest, ForgetsASliceThatIsDeletedRelabelledOrNoLongerListed) {
  for (const char* name : {"1", "2", "3", "4"}) PutSlice(name, {Endpoint(name, "10.0.0.1")});
  finder_.slices().Erase({"dev", "1"});
  PutSlice("2", {Endpoint("2", "10.0.0.1")}, "", "another");
  finder_.slices().CompleteList("", {{"dev", "2"}, {"dev", "4"}});
  EXPECT_THAT(Pods(8081), ElementsAre("4 10.0.0.1:8081"));
}

}  // namespace
}  // namespace sloprobe::monitor
