#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/discovery/simulated_cluster.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Workloads : SimulatedCluster {
  static constexpr std::string_view kWeb = "dev/deployment/web";

  void StartWith(int replicas, const std::string& min_ready = "") {
    PutDeployment("web", replicas);
    if (!min_ready.empty()) Annotate("deployments", "web", "min-ready", min_ready);
    Start("kubernetes: {auto: [{kind: workload}]}");
    Run(3s);
  }

  void Crash(int pod) { PutPod("web", pod, false, "CrashLoopBackOff"); }
  void BeginRollout() {
    Put("deployments", "web", R"({"spec": {"template": {"metadata": {"labels": {"v": "2"}}}},
                                 "status": {"updatedReplicas": 0}})");
  }
  void ScaleToZero() {
    Settle("web", 0);
    Delete("pods", "web-0");
    Run(2s);
  }
  void Scale(int replicas) { Put("deployments", "web", {{"spec", {{"replicas", replicas}}}}); }
};

TEST_F(Workloads, AreProbedOnEachPodAndPassIfAnyDoes) {
  prober.answer = [](const prober::ProbeRequest& request) {
    return request.target.Reveal() == "http://192.0.2.11:8081/readyz"
               ? Passes()
               : Fails(FailureReason::kStatus);
  };
  StartWith(2);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "up");
  const TargetSnapshot web = Snapshot(kWeb);
  EXPECT_EQ(web.target->labels, (Labels{{"target_namespace", "dev"}, {"target_workload", "web"}}));
  EXPECT_EQ(std::tie(web.stats.pods->wanted, web.stats.pods->passing, web.stats.pods->needed),
            std::tuple(2, 1, 1));
}

TEST_F(Workloads, OwnOnlyThePodsOfTheirOwnReplicaSets) {
  PutDeployment("web-canary", 1);
  StartWith(1);
  Crash(0);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
  EXPECT_EQ(LastError(kWeb), "no pod is ready; web-0: container main: CrashLoopBackOff");
}

TEST_F(Workloads, CountNoPodThatIsBeingDeleted) {
  StartWith(2);
  Put("pods", "web-0", R"({"metadata": {"deletionTimestamp": "2026-01-01T00:00:30Z"}})");
  Run(2s);
  EXPECT_THAT(Snapshot(kWeb).stats.endpoints,
              ElementsAre(testing::Field(&EndpointStatus::pod, "web-1")));
}

TEST_F(Workloads, PassOnlyIfEveryContainerDoes) {
  StartWith(1);
  Json spec = PodSpec();
  spec["containers"].push_back(
      Json::parse(R"({"name": "proxy", "livenessProbe": {"tcpSocket": {"port": 15021}}})"));
  Put("pods", "web-0", {{"spec", spec}});
  prober.answer = [](const prober::ProbeRequest& request) {
    return request.target.Reveal() == "192.0.2.10:15021" ? Fails(FailureReason::kConnect)
                                                         : Passes();
  };
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "connect");
  EXPECT_THAT(LastError(kWeb), HasSubstr("web-0: container proxy: it broke"));
}

TEST_F(Workloads, AreNotHeldToALivenessProbeBeforeItsInitialDelay) {
  StartWith(1);
  Put("pods", "web-0", R"({"spec": {"containers": [
      {"name": "main", "livenessProbe": {"tcpSocket": {"port": 80}, "initialDelaySeconds": 10}}]}})");
  const Json state = {{"running", {{"startedAt", FormatTime(clock.Now())}}}};
  Put("pods", "web-0", {{"status", {{"containerStatuses", {{{"state", state}}}}}}});
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 8s), "unknown");
  Run(2s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "connect");
}

TEST_F(Workloads, NeedMinReadyPodsWhenNothingChanges) {
  StartWith(3, "50%");
  Crash(0);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "up");
  Crash(1);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
  EXPECT_THAT(LastError(kWeb), HasSubstr("1 of 3 pods passed, 2 needed"));
}

TEST_F(Workloads, TakeNeitherAnEvictionNorAnAnnotationForARollout) {
  StartWith(2, "2");
  Delete("pods", "web-0");
  Put("deployments", "web", R"({"status": {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1},
                               "metadata": {"generation": 2, "annotations": {"note": "x"}}})");
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, NeedOnePodDuringARolloutUntilItsDeadline) {
  StartWith(2, "2");
  Put("deployments", "web", R"({"spec": {"progressDeadlineSeconds": 60}})");
  BeginRollout();
  Crash(0);
  EXPECT_EQ(VerdictsOf(kWeb, 59s), "up");
  Run(2s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, GiveALongRolloutItsDeadlineAgainForEachPod) {
  StartWith(2, "100%");
  BeginRollout();
  Delete("pods", "web-0");
  EXPECT_EQ(VerdictsOf(kWeb, 9min), "up");
  PutPod("web", 2, false);
  Put("deployments", "web", R"({"status": {"updatedReplicas": 1}})");
  EXPECT_EQ(VerdictsOf(kWeb, 9min), "up");
  EXPECT_EQ(VerdictsOf(kWeb, 2min), "up,no_endpoints");

  Delete("pods", "web-2");
  Put("deployments", "web", R"({"status": {"updatedReplicas": 0}})");
  PutPod("web", 3, false);
  Put("deployments", "web", R"({"status": {"updatedReplicas": 1}})");
  EXPECT_EQ(VerdictsOf(kWeb, 5s), "no_endpoints") << "replacing a pod is no progress";
}

TEST_F(Workloads, ThatAreOldAreDownAtFirstSightWhileTheirOnlyPodStarts) {
  PutDeployment("web", 1);
  clock.Advance(1h);
  Delete("pods", "web-0");
  PutPod("web", 1, false);
  Start("kubernetes: {auto: [{kind: workload}]}");
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, AreStrictAgainOnceAScaleUpHasSettled) {
  StartWith(1, "100%");
  Scale(2);
  EXPECT_EQ(VerdictsOf(kWeb, 30s), "up");
  PutPod("web", 1, true);
  Settle("web", 2);
  Run(3s);
  Crash(1);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, StayInAScaleUpThatBeganBeforeTheyWereWatchedAnew) {
  StartWith(1, "100%");
  Start("kubernetes: {}");
  Settle("web", 2);
  Put("deployments", "web", R"({"status": {"readyReplicas": 1}})");
  PutPod("web", 1, false);
  Start("kubernetes: {auto: [{kind: workload}]}");
  EXPECT_EQ(VerdictsOf(kWeb, 1min), "up");
  Crash(1);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, ThatAreYoungAreNotStartingIfTheirPodHasBeenReady) {
  PutDeployment("web", 1);
  Put("pods", "web-0", R"({"status": {
      "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": "2026-01-01T00:01:00Z"}],
      "containerStatuses": [{"state": {"running": {"startedAt": "2026-01-01T00:00:02Z"}}}]}})");
  clock.Advance(2min);
  Start("kubernetes: {auto: [{kind: workload}]}");
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, SayWhyKubernetesCannotMakeTheirPods) {
  StartWith(1);
  Delete("pods", "web-0");
  Put("deployments", "web",
      R"({"status": {"conditions": [{"type": "ReplicaFailure", "message": "exceeded quota"}]}})");
  Run(2s);
  EXPECT_EQ(LastError(kWeb), R"(there is no pod; Kubernetes cannot make pods: "exceeded quota")");
}

TEST_F(Workloads, SpendNothingAtZeroOrOnTheWayBack) {
  StartWith(1);
  ScaleToZero();
  EXPECT_EQ(VerdictsOf(kWeb, 1min), "");
  EXPECT_TRUE(Snapshot(kWeb).status.excluded);
  Scale(1);
  EXPECT_EQ(VerdictsOf(kWeb, 5s), "");
  PutPod("web", 0, false);
  EXPECT_EQ(VerdictsOf(kWeb, 2min), "");
  PutPod("web", 0, true);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "up");
  EXPECT_FALSE(Snapshot(kWeb).status.excluded);
  EXPECT_EQ(AvailabilityOf(kWeb).budget_remaining, 1);
}

TEST_F(Workloads, AreDownIfTheirFirstPodCrashesOrIsNeverMade) {
  StartWith(1);
  ScaleToZero();
  Scale(1);
  Crash(0);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
  Scale(0);
  ScaleToZero();
  Scale(1);
  EXPECT_EQ(VerdictsOf(kWeb, 13s), "no_endpoints");
}

TEST_F(Workloads, AreDownAtOnceIfTheirPodCannotBeScheduled) {
  StartWith(0);
  Scale(1);
  PutPod("web", 0, false);
  Put("pods", "web-0", R"({"status": {"podIP": null, "containerStatuses": null, "conditions": [
      {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no room"}]}})");
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
  EXPECT_THAT(LastError(kWeb), HasSubstr("web-0: Unschedulable: no room"));
}

TEST_F(Workloads, AreDownWhileTheirOnlyPodIsReplaced) {
  StartWith(1);
  Delete("pods", "web-0");
  PutPod("web", 1, false);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, AreNotBlamedForPodsThatMayHaveMovedWhileTheApiFails) {
  StartWith(1);
  refusals["pods"] = 403;
  Run(2s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "up");
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "unknown");
  prober.answer = [](const auto&) { return Fails(FailureReason::kStatus); };
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "status") << "the pod itself has answered";
}

TEST_F(Workloads, ThatHaveNeverBeenReachedAreNotBlamedForDroppedPackets) {
  const auto dropped = [](const auto&) {
    prober::ProbeResult result = Fails(FailureReason::kTimeout);
    result.phases.Add(prober::Phase::kResolve, {});
    return result;
  };
  prober.answer = dropped;
  StartWith(2, "2");
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "unknown");
  EXPECT_THAT(LastError(kWeb), HasSubstr("a NetworkPolicy may be in the way"));
  prober.answer = [](const auto&) { return Passes(); };
  Run(2s);
  prober.answer = dropped;
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, ThatHaveNeverBeenReachedAreNotBlamedForRefusalsWhileLongReady) {
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  PutDeployment("web", 1);
  clock.Advance(1h);
  StartWith(1);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "unknown");
  Crash(0);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
}

TEST_F(Workloads, AtZeroAreUnknownWhileTheApiFails) {
  StartWith(0);
  refusals["deployments"] = 503;
  EXPECT_EQ(VerdictsOf(kWeb, 5s), "unknown");
  EXPECT_FALSE(Snapshot(kWeb).status.excluded) << "or no alert would tell of its lack of verdicts";
}

TEST_F(Workloads, ThatAreConfiguredAreUnknownUntilListedAndDownIfMissing) {
  refusals["pods"] = 403;
  Start("kubernetes: {}\ntargets: [{workload: dev/deployment/web, timeout: 700ms}]");
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "unknown");
  refusals.clear();
  Run(20s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "no_endpoints");
  PutDeployment("web", 1);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kWeb, 3s), "up");
  EXPECT_EQ(prober.started.back().request.timeout, 700ms);
}

TEST_F(Workloads, WithOnlyAnExecProbeAreSkippedUntilAnnotatedWithAPort) {
  StartWith(1);
  Put("deployments", "web", R"({"spec": {"template": {"spec": {"containers": [
      {"name": "main", "readinessProbe": {"exec": {"command": ["true"]}}}]}}}})");
  Run(1s);
  EXPECT_THAT(WhySkipped(kWeb), HasSubstr("exec probe"));
  EXPECT_TRUE(monitor.Mistakes().empty());
  Put("deployments", "web", R"({"spec": {"template": {"metadata": {"annotations": {
      "sloprobe.io/port": "9000", "sloprobe.io/path": "/up", "sloprobe.io/scheme": "https"}}}}})");
  Run(3s);
  EXPECT_EQ(prober.started.back().request.target.Reveal(), "https://192.0.2.10:9000/up");
}

TEST_F(Workloads, AreNotPublishedAgainForAChangeOfPodsOrStatus) {
  StartWith(2);
  const int before = publications;
  Crash(0);
  Settle("web", 3);
  Run(2s);
  EXPECT_EQ(publications, before);
}

TEST_F(Workloads, FollowAutoRulesAnnotationsAndOptOuts) {
  for (const char* name : {"matched", "unmatched", "opted-in", "opted-out"}) PutDeployment(name, 1);
  for (const char* name : {"matched", "opted-out"}) {
    Put("deployments", name, R"({"metadata": {"labels": {"tier": "control"}}})");
  }
  Annotate("deployments", "opted-in", "probe", "true");
  Annotate("deployments", "opted-out", "probe", "false");
  const std::string rule = "auto: [{kind: workload, namespaces: [dev], selector: tier=control}]";
  Start("kubernetes: {discover: true, " + rule + "}");
  EXPECT_THAT(Names(), ElementsAre("dev/deployment/matched"));
  EXPECT_EQ(api.Find("/api/v1/pods"), nullptr) << "only the rule's namespace is watched";
  Start("kubernetes: {discover: true, kinds: [workload], " + rule + "}");
  EXPECT_THAT(Names(), ElementsAre("dev/deployment/matched", "dev/deployment/opted-in"));
}

}  // namespace
}  // namespace sloprobe::monitor
