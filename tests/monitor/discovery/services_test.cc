#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/discovery/simulated_cluster.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Services : SimulatedCluster {
  Services() {
    Put("services", "web",
        R"({"spec": {"ports": [{"name": "http", "port": 80, "targetPort": 8080}]}})");
    Put("endpointslices", "web-1",
        R"({"metadata": {"labels": {"kubernetes.io/service-name": "web"}},
        "ports": [{"name": "http", "port": 8080}],
        "endpoints": [{"addresses": ["192.0.2.10"], "targetRef": {"name": "web-0"}}]})");
  }

  void Track(const std::string& yaml = "kubernetes: {discover: true}") {
    Annotate("services", "web", "probe", "true");
    Start(yaml);
  }
  void Change(const std::string& annotation, const Json& value) {
    Annotate("services", "web", annotation, value);
    Run(2s);
  }
  // "by name" unless the last probe went straight to a pod.
  std::string LastDialled() const {
    const auto& pinned = prober.started.back().request.pinned;
    return pinned ? pinned->ToString() : "by name";
  }
  double Objective() const { return Snapshot("dev/web").target->policy->objective.ratio(); }
};

TEST_F(Services, APortThatTheServiceLacksIsProbedOnItsPodsUnlessARuleIsStated) {
  Start("kubernetes: {}\ntargets: ['web.dev.svc:8081/healthz']");
  EXPECT_EQ(LastDialled(), "192.0.2.10:8081");
  Start("kubernetes: {}\ntargets: ['web.dev.svc:80/healthz']");
  EXPECT_EQ(LastDialled(), "by name");
  Start("kubernetes: {}\ntargets: [{url: 'web.dev.svc:8081', endpoints: service}]");
  EXPECT_EQ(LastDialled(), "by name");
}

TEST_F(Services, UntilTheApiAnswersOnlyANameThatHasWorkedCanFailToConnect) {
  refusals["services"] = 403;
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  Start("kubernetes: {}\ntargets: [{name: in, url: 'web.dev.svc:8081'}, {name: out, url: a.test}]");
  EXPECT_EQ(VerdictsOf("in", 3s), "unknown");
  EXPECT_EQ(VerdictsOf("out", 3s), "connect");
  prober.answer = [](const auto&) { return Fails(FailureReason::kDns); };
  EXPECT_EQ(VerdictsOf("in", 3s), "unknown") << "its pods would need no lookup";
  prober.answer = [](const auto&) { return Passes(); };
  Run(2s);
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  Run(1s);
  EXPECT_EQ(VerdictsOf("in", 3s), "connect");
}

TEST_F(Services, AHeadlessOneIsProbedOnItsTargetPort) {
  Put("services", "web", R"({"spec": {"clusterIP": "None"}})");
  Track();
  EXPECT_EQ(LastDialled(), "192.0.2.10:8080");
}

TEST_F(Services, APodThatIsPublishedThoughNotServingIsNotCounted) {
  Put("endpointslices", "web-1", R"({"endpoints": [
      {"addresses": ["192.0.2.10"], "conditions": {"ready": true, "serving": false, "terminating": true}},
      {"addresses": ["192.0.2.11"], "conditions": {"ready": true, "serving": false}},
      {"addresses": ["192.0.2.12"], "conditions": {"ready": true, "serving": true}}]})");
  prober.answer = [](const prober::ProbeRequest& request) {
    return request.pinned->ToString() == "192.0.2.12:8080" ? Passes()
                                                           : Fails(FailureReason::kConnect);
  };
  Annotate("services", "web", "endpoints", "all");
  Track();
  EXPECT_EQ(VerdictsOf("dev/web", 3s), "up");
}

TEST_F(Services, AContainersPortIsFoundWhereWorkloadsAreWatched) {
  PutDeployment("web", 1);
  Annotate("services", "web", "port", "health");
  Track();
  EXPECT_THAT(WhySkipped("dev/web"), HasSubstr("only where workloads are watched"));
  Start("kubernetes: {discover: true, kinds: [service, workload]}");
  EXPECT_EQ(LastDialled(), "192.0.2.10:8081");
  EXPECT_EQ(prober.started.back().request.target.Reveal(), "http://web.dev.svc:8081/");

  Change("port", "helth");
  EXPECT_THAT(monitor.Mistakes().at(0).why, HasSubstr("or of its pods"));
  EXPECT_EQ(VerdictsOf("dev/web", 3s), "up");
}

TEST_F(Services, AMistakeKeepsTheLastGoodSettingsAcrossAReloadUntilItIsMended) {
  Annotate("services", "web", "objective", "99");
  Track();
  Change("objectve", "99.5");
  Start("kubernetes: {discover: true}");
  EXPECT_EQ(Objective(), 0.99);
  EXPECT_THAT(monitor.Skipped(), testing::IsEmpty());
  ASSERT_EQ(monitor.Mistakes().size(), 1);
  EXPECT_TRUE(monitor.Mistakes()[0].kept);
  EXPECT_THAT(monitor.Mistakes()[0].why, HasSubstr("did you mean objective?"));

  Change("objectve", nullptr);
  Change("objective", "99.5");
  EXPECT_EQ(Objective(), 0.995);
  EXPECT_THAT(monitor.Mistakes(), testing::IsEmpty());
}

TEST_F(Services, AMisspeltOptInIsReported) {
  Annotate("services", "web", "prob", "true");
  Start("kubernetes: {discover: true}");
  EXPECT_THAT(WhySkipped("dev/web"), HasSubstr("did you mean probe?"));
  EXPECT_FALSE(monitor.Mistakes().at(0).kept);
}

TEST_F(Services, AnAutomaticOneIsProbedThoughItsAnnotationsWereNeverRight) {
  Annotate("services", "web", "interval", "soon");
  Annotate("services", "web", "objective", "99");
  Annotate("services", "web", "runbok", "https://wiki.test");
  Start("kubernetes: {auto: [{kind: service}]}");
  EXPECT_EQ(Objective(), 0.99) << "by those that are";
  EXPECT_TRUE(monitor.Mistakes().at(0).kept);
}

TEST_F(Services, LastGoodSettingsDoNotKeepAModuleThatIsWithdrawn) {
  Annotate("services", "web", "module", "tcp_connect");
  Track("kubernetes: {discover: true, modules: [tcp_connect]}");
  Start("kubernetes: {discover: true}");
  EXPECT_THAT(Names(), testing::IsEmpty());
  EXPECT_THAT(WhySkipped("dev/web"), HasSubstr("kubernetes.modules"));
}

TEST_F(Services, AnnouncedMaintenanceExcusesTimeFromWhenItIsSeen) {
  Track();
  Change("maintenance-until", FormatTime(clock.Now() + 1min));
  prober.answer = [](const auto&) { return Fails(FailureReason::kStatus); };
  Run(50s);
  EXPECT_EQ(AvailabilityOf("dev/web").budget_remaining, 1);
  Run(20s);
  EXPECT_LT(AvailabilityOf("dev/web").budget_remaining, 1);
}

TEST_F(Services, MaintenanceThatNamesNoDiscoveredTargetIsFound) {
  Track(
      "kubernetes: {discover: true}\n"
      "maintenance: [{targets: [dev/web, dev/wbe], from: 2026-01-01, to: 2026-01-02}]");
  EXPECT_THAT(monitor.UnmatchedMaintenance(), ElementsAre("dev/wbe"));
}

}  // namespace
}  // namespace sloprobe::monitor
