#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/discovery/simulated_cluster.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

struct RoutesAndProbes : SimulatedCluster {
  void StartFor(const std::string& kind, const std::string& more = "") {
    Start("kubernetes: {modules: [http_2xx, tcp_connect], auto: [{kind: " + kind + "}]}\n" + more);
  }
  std::map<std::string, std::string> Urls() const {
    std::map<std::string, std::string> urls;
    for (const auto& tracked : monitor.Targets())
      urls[tracked->name()] = tracked->target()->url.Reveal();
    return urls;
  }
  void PutRouteAndGateway() {
    Put("httproutes", "shop", R"({"spec": {
        "parentRefs": [{"name": "edge", "namespace": "infra"}],
        "hostnames": ["a.shop.test", "b.test"],
        "rules": [{"matches": [{"path": {"type": "Exact", "value": "/cart"}},
                               {"path": {"type": "RegularExpression", "value": "/x"}},
                               {"path": {"value": "/pay"}, "method": "POST"}]}]}})");
    Put("gateways", "edge", R"({"metadata": {"namespace": "infra"}, "spec": {"listeners": [
        {"name": "plain", "protocol": "HTTP", "port": 8080},
        {"name": "raw", "protocol": "TCP", "port": 25},
        {"name": "secure", "protocol": "HTTPS", "port": 443, "hostname": "*.shop.test"}]}})");
  }
};

TEST_F(RoutesAndProbes, AnIngressGivesEachPlainHostAndPath) {
  Put("ingresses", "shop", R"({"spec": {"tls": [{"hosts": ["*.shop.test"]}], "rules": [
      {"host": "www.shop.test", "http": {"paths": [{"path": "/"}, {"path": "/"}, {"path": "/api/.*"}]}},
      {"host": "a.b.shop.test", "http": {"paths": [{"path": "/cart"}]}},
      {"host": "*.shop.test"}, {"http": {"paths": [{"path": "/"}]}}]}})");
  Put("ingresses", "solver",
      R"({"metadata": {"labels": {"acme.cert-manager.io/http01-solver": "true"}},
                                "spec": {"rules": [{"host": "www.shop.test"}]}})");
  Put("ingresses", "regex",
      R"({"spec": {"rules": [{"host": "a.test", "http": {"paths": [{"path": "/.+"}]}}]}})");
  StartFor("ingress");
  EXPECT_THAT(Urls(),
              ElementsAre(Pair("dev/ingress/shop/a.b.shop.test/cart", "http://a.b.shop.test/cart"),
                          Pair("dev/ingress/shop/www.shop.test/", "https://www.shop.test/")));
  EXPECT_THAT(WhySkipped("dev/ingress/shop/www.shop.test/api/.*"), HasSubstr("pattern"));
  EXPECT_THAT(WhySkipped("dev/ingress/shop/*.shop.test/"), HasSubstr("wildcard"));
  EXPECT_THAT(WhySkipped("dev/ingress/shop/*/"), HasSubstr("no host"));
  EXPECT_TRUE(monitor.Mistakes().empty());

  Annotate("ingresses", "shop", "path", "/healthz?key=1");
  Run(1s);
  EXPECT_EQ(Urls().at("dev/ingress/shop/www.shop.test/healthz"),
            "https://www.shop.test/healthz?key=1");
  EXPECT_EQ(Urls().size(), 2);
}

TEST_F(RoutesAndProbes, TheGuardsOfOnDemandBindWhatTenantsWrite) {
  Put("ingresses", "shop", R"({"spec": {"rules": [{"host": "db.internal"}]}})");
  StartFor("ingress", "on_demand: {allow: ['*.shop.test']}");
  EXPECT_EQ(prober.started.at(0).request.rules, monitor.config()->on_demand.rules);
}

TEST_F(RoutesAndProbes, AnHttpRouteTakesItsSchemeAndPortFromItsListener) {
  PutRouteAndGateway();
  StartFor("httproute");
  EXPECT_THAT(Urls(),
              ElementsAre(Pair("dev/httproute/shop/a.shop.test/cart", "https://a.shop.test/cart"),
                          Pair("dev/httproute/shop/b.test/cart", "http://b.test:8080/cart")));
  EXPECT_THAT(WhySkipped("dev/httproute/shop/b.test/x"), HasSubstr("pattern"));
  EXPECT_THAT(WhySkipped("dev/httproute/shop/b.test/pay"), HasSubstr("methods"));

  Put("httproutes", "shop", R"({"spec": {"parentRefs": [
      {"name": "edge", "namespace": "infra", "sectionName": "plain"}]}})");
  Run(1s);
  EXPECT_EQ(Urls().at("dev/httproute/shop/a.shop.test/cart"), "http://a.shop.test:8080/cart");
}

TEST_F(RoutesAndProbes, AnHttpRouteWaitsForItsGatewayAndIsStillProbedWhenThatIsDeleted) {
  PutRouteAndGateway();
  refusals["gateways"] = 403;
  StartFor("httproute");
  EXPECT_TRUE(Names().empty() && monitor.Mistakes().empty());
  refusals.clear();
  Run(10s);
  Delete("gateways", "edge");
  Run(1s);
  EXPECT_EQ(Names().size(), 2);
  EXPECT_THAT(monitor.Mistakes().at(0).why, HasSubstr(R"("infra/edge" does not exist)"));
}

TEST_F(RoutesAndProbes, AProbeGivesItsStaticTargetsWithItsModuleIntervalAndLabels) {
  Put("probes", "db", R"({"spec": {"module": "tcp_connect", "interval": "1m", "scrapeTimeout": "9s",
      "params": [{"name": "objective", "values": ["99"]}],
      "targets": {"staticConfig": {"static": ["a.test:5432", "a.test:5432", "no-port"],
                                   "labels": {"team": "data", "job": "mine"}}}}})");
  StartFor("probe");
  ASSERT_THAT(Names(), ElementsAre("dev/probe/db/a.test:5432"));
  const auto target = Snapshot("dev/probe/db/a.test:5432").target;
  EXPECT_EQ(target->module->name, "tcp_connect");
  EXPECT_EQ(std::tie(target->interval, target->timeout), std::tuple(1min, 9s));
  EXPECT_EQ(target->policy->objective.ratio(), 0.99);
  EXPECT_EQ(target->labels,
            (Labels{{"target_namespace", "dev"}, {"target_probe", "db"}, {"team", "data"}}));
  EXPECT_EQ(monitor.Mistakes().at(0).name, "dev/probe/db/no-port");
}

TEST_F(RoutesAndProbes, AProbeMayUseOnlyListedModulesAndItsNamesHoldNoSecret) {
  Put("probes", "ping",
      R"({"spec": {"module": "icmp", "targets": {"staticConfig": {"static": ["a"]}}}})");
  Put("probes", "web", R"({"spec": {"targets": {"staticConfig": {
      "static": ["https://a.test/?key=secret1", "https://a.test/?key=secret2"]}}}})");
  StartFor("probe");
  EXPECT_THAT(WhySkipped("dev/probe/ping"), HasSubstr("kubernetes.modules"));
  EXPECT_THAT(Names(), testing::AllOf(testing::SizeIs(2), testing::Each(Not(HasSubstr("secret")))));
}

TEST_F(RoutesAndProbes, AnObjectWithTooManyTargetsIsRefusedWhole) {
  Json targets;
  for (int i = 0; i <= 1000; ++i) targets.push_back(fmt::format("host-{}.test", i));
  Put("probes", "big", {{"spec", {{"targets", {{"staticConfig", {{"static", targets}}}}}}}});
  StartFor("probe");
  EXPECT_THAT(WhySkipped("dev/probe/big"), HasSubstr("the limit for one object is 1000"));
}

TEST_F(RoutesAndProbes, AnAbsentCrdIsNoErrorAndIsFoundOnceInstalled) {
  refusals["probes"] = 404;
  StartFor("probe");
  Run(1min);
  EXPECT_TRUE(follower.healthy() && follower.settled());
  EXPECT_EQ(client.errors, 0);
  refusals.clear();
  Put("probes", "web", R"({"spec": {"targets": {"staticConfig": {"static": ["a.test"]}}}})");
  Run(17s);
  EXPECT_THAT(Names(), ElementsAre("dev/probe/web/a.test"));
}

}  // namespace
}  // namespace sloprobe::monitor
