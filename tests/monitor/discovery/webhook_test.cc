#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/discovery/simulated_cluster.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Webhooks : SimulatedCluster {
  static constexpr std::string_view kHook = "webhook/dev/hook";

  Webhooks() { Put("services", "hook", R"({"spec": {"ports": [{"port": 443}]}})"); }

  static Json Client(int port = 443) {
    return {{"service", {{"namespace", "dev"}, {"name", "hook"}, {"port", port}}}};
  }
  void PutConfiguration(const std::string& plural, const std::string& name, const Json& client) {
    Put(plural + "webhookconfigurations", name, {{"webhooks", {{{"clientConfig", client}}}}});
  }
  void StartInDev() { Start("kubernetes: {auto: [{kind: webhook, namespaces: [dev]}]}"); }
  size_t Handshakes() const { return Snapshot(kHook).target->cluster().handshakes.size(); }
};

TEST_F(Webhooks, AServiceIsOneTargetWithAHandshakeForEachWayThatItIsCalled) {
  PutConfiguration("validating", "a", Client());
  PutConfiguration("mutating", "a", Client());
  Put("customresourcedefinitions", "things.test",
      {{"spec",
        {{"conversion",
          {{"strategy", "Webhook"}, {"webhook", {{"clientConfig", Client(8443)}}}}}}}});
  Put("apiservices", "v1.apps", R"({"spec": {"group": "apps"}})");
  Put("apiservices", "v1.other", R"({"spec": {"service": {"namespace": "other", "name": "api"}}})");
  StartInDev();
  EXPECT_THAT(Names(), ElementsAre(kHook));
  EXPECT_EQ(Handshakes(), 2);

  prober.answer = [](const prober::ProbeRequest& request) {
    return request.target.Reveal() == "hook.dev.svc:443" ? Passes() : Fails(FailureReason::kTls);
  };
  Run(1s);
  EXPECT_EQ(VerdictsOf(kHook, 3s), "tls");
  EXPECT_EQ(LastError(kHook), "it broke (for CustomResourceDefinition things.test)");

  Annotate("customresourcedefinitions", "things.test", "probe", "false");
  Delete("validatingwebhookconfigurations", "a");
  Run(1s);
  EXPECT_EQ(Handshakes(), 1);
  Delete("mutatingwebhookconfigurations", "a");
  Run(1s);
  EXPECT_TRUE(Names().empty());
}

TEST_F(Webhooks, AreProbedOnTheirPodsAndHaveNoEndpointsWithoutThem) {
  PutConfiguration("validating", "a", Client());
  Put("endpointslices", "hook-1",
      R"({"metadata": {"labels": {"kubernetes.io/service-name": "hook"}},
      "ports": [{"port": 10250}], "endpoints": [{"addresses": ["192.0.2.10"]}]})");
  StartInDev();
  EXPECT_EQ(prober.started.back().request.pinned->ToString(), "192.0.2.10:10250");
  Put("endpointslices", "hook-1", R"({"endpoints": null})");
  Run(1s);
  EXPECT_EQ(VerdictsOf(kHook, 3s), "no_endpoints");
  Delete("services", "hook");
  EXPECT_EQ(VerdictsOf(kHook, 3s), "no_endpoints");
}

TEST_F(Webhooks, ABundleWithNoCertificateFailsAsItDoesForTheApiServer) {
  Json client = Client();
  client["caBundle"] = "Cg==";
  PutConfiguration("validating", "a", client);
  StartInDev();
  EXPECT_EQ(VerdictsOf(kHook, 3s), "tls");
}

TEST_F(Webhooks, AnApiServiceThatSkipsVerificationHasNoExpiry) {
  Json spec = Client();
  spec["insecureSkipTLSVerify"] = true;
  Put("apiservices", "v1beta1.metrics.k8s.io", {{"spec", spec}});
  prober.answer = [this](const auto&) {
    prober::ProbeResult result = Passes();
    result.soonest_cert_expiry = clock.Now();
    return result;
  };
  StartInDev();
  const auto& probe = std::get<config::TcpProbe>(prober.started.at(0).request.module->probe);
  EXPECT_TRUE(probe.dialogue.tls_config.insecure_skip_verify);
  EXPECT_EQ(Snapshot(kHook).stats.cert_expiry, std::nullopt);
}

TEST_F(Webhooks, OnlyAShortLivedServingCertificateMayWaitForItsRenewal) {
  using std::chrono::days;
  const WallTime issued = clock.Now();
  prober::TlsInfo tls = {issued + days(6), issued + days(6), issued, issued + days(6)};
  prober.answer = [&](const auto&) {
    prober::ProbeResult result = Passes();
    result.tls = tls;
    result.soonest_cert_expiry = tls.earliest_expiry;
    return result;
  };
  PutConfiguration("validating", "a", Client());
  StartInDev();
  EXPECT_EQ(Snapshot(kHook).stats.cert_renewal_due, issued + days(5));

  tls.chain_expiry = issued + days(3);
  Run(2s);
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  Run(2s);
  EXPECT_EQ(Snapshot(kHook).stats.cert_expiry, issued + days(3)) << "the root's, through an outage";
  EXPECT_EQ(Snapshot(kHook).stats.cert_renewal_due, std::nullopt);
}

TEST_F(Webhooks, OneThatCallsAUrlIsSkipped) {
  PutConfiguration("validating", "outside", {{"url", "https://hook.test/"}});
  Start("kubernetes: {auto: [{kind: webhook}]}");
  EXPECT_THAT(WhySkipped("webhook/outside"), HasSubstr("calls a URL"));
}

}  // namespace
}  // namespace sloprobe::monitor
