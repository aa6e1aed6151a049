#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/monitor/discovery/simulated_cluster.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

struct Leases : SimulatedCluster {
  static constexpr std::string_view kController = "dev/deployment/ctl";

  void StartWithLeader(const std::string& yaml = "kubernetes: {auto: [{kind: workload}]}") {
    PutDeployment("ctl", 2);
    Renew();
    Start(yaml);
    Run(5s, renewing);
  }

  // The leader's clock is years behind.
  void Renew() {
    Put("leases", lease,
        {{"metadata", {{"namespace", lease_namespace}}},
         {"spec",
          {{"holderIdentity", holder},
           {"leaseDurationSeconds", duration},
           {"renewTime", FormatTime(clock.Now() - std::chrono::days(3000))}}}});
  }
  void Release() {
    Put("leases", lease, R"({"spec": {"holderIdentity": "", "leaseDurationSeconds": 1}})");
  }
  std::shared_ptr<const Leadership> Leader() const { return Snapshot(kController).stats.leader; }

  std::string lease = "election";
  std::string lease_namespace = "dev";
  std::string holder = "ctl-0_6f1c";
  int duration = 15;
  const std::function<void()> renewing = [this] { Renew(); };
};

TEST_F(Leases, ALeaderThatStopsRenewingIsAnOutageAfterTwentySeconds) {
  StartWithLeader();
  EXPECT_EQ(Leader()->pod, "ctl-0");
  EXPECT_EQ(VerdictsOf(kController, 1min, renewing), "up");
  EXPECT_EQ(VerdictsOf(kController, 18s), "up");
  Run(3s);
  EXPECT_EQ(VerdictsOf(kController, 1min), "no_leader");
  EXPECT_THAT(LastError(kController), HasSubstr("the Lease dev/election for over 20s"));
  Run(1s, renewing);
  EXPECT_EQ(VerdictsOf(kController, 5s, renewing), "up");
}

TEST_F(Leases, ALongerLeaseHasFiveSecondsMoreThanItsDuration) {
  duration = 137;
  StartWithLeader();
  EXPECT_EQ(VerdictsOf(kController, 140s), "up");
  Run(3s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");
}

TEST_F(Leases, ACleanHandoverIsFreeAndShowsTheNewLeader) {
  duration = 137;
  StartWithLeader();
  Run(25s);
  Release();
  EXPECT_EQ(VerdictsOf(kController, 57s), "up") << "such a follower may look only this often";
  holder = "ctl-1_9a2e";
  const WallTime taken = clock.Now();
  EXPECT_EQ(VerdictsOf(kController, 30s, renewing), "up");
  EXPECT_EQ(Leader()->pod, "ctl-1");
  EXPECT_EQ(Leader()->since, taken);
}

TEST_F(Leases, HowLongALeaderHasLedIsToldByOurClock) {
  const WallTime acquired = clock.Now() - 1h;
  Put("leases", lease,
      {{"spec", {{"acquireTime", FormatTime(acquired - std::chrono::days(3000))}}}});
  StartWithLeader();
  EXPECT_EQ(Leader()->since, acquired);
}

TEST_F(Leases, OneThatIsGivenUpAndNotTakenIsAnOutage) {
  StartWithLeader();
  Release();
  Run(22s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");
}

TEST_F(Leases, AnApiThatHangsOrForbidsLeavesTheLeaseOutAndRestartsItsTime) {
  StartWithLeader();
  frozen = true;
  EXPECT_EQ(VerdictsOf(kController, 45s), "up");
  EXPECT_EQ(Leader()->state, Leadership::State::kUnknown);
  frozen = false;
  EXPECT_EQ(VerdictsOf(kController, 18s), "up") << "the leader could not renew meanwhile";
  Run(8s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");

  refusals["leases"] = 403;
  Run(5s);
  EXPECT_EQ(VerdictsOf(kController, 1min), "up");
}

TEST_F(Leases, RenewalsThatADeadWatchMissesAreSeenByAsking) {
  StartWithLeader();
  const auto renew_unannounced = [this] {
    frozen = true;
    Renew();
    frozen = false;
  };
  EXPECT_EQ(VerdictsOf(kController, 2min, renew_unannounced), "up");
}

TEST_F(Leases, RenewalsCauseNoPublicationAndNoRequest) {
  StartWithLeader();
  const int before = publications;
  Run(25s, [this] {
    Renew();
    follower.Advance(clock.Steady());
    EXPECT_EQ(api.Find("name%3D"), nullptr);
  });
  EXPECT_EQ(publications, before);
}

TEST_F(Leases, AFoundLeaseOutlastsItsHolderAndIsForgottenWhenDeleted) {
  StartWithLeader();
  Delete("pods", "ctl-0");
  EXPECT_EQ(VerdictsOf(kController, 38s), "up") << "it may have left without giving the Lease up";
  Run(3s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");
  Delete("leases", lease);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kController, 1min), "up");
  EXPECT_EQ(Leader(), nullptr);
}

TEST_F(Leases, ANamedLeaseHasNoMoreTimeWhenItsHolderIsDeleted) {
  StartWithLeader("kubernetes: {}\ntargets: [{workload: dev/deployment/ctl, lease: election}]");
  Delete("pods", "ctl-0");
  Run(21s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");
}

TEST_F(Leases, AReleaseMayRenameItsLease) {
  StartWithLeader();
  lease = "renamed";
  EXPECT_EQ(VerdictsOf(kController, 1min, renewing), "up");
  EXPECT_EQ(Leader()->lease.name, "renamed");
}

TEST_F(Leases, AreFoundInKubeSystemButInNoTenantsNamespace) {
  lease_namespace = "tenant";
  StartWithLeader();
  EXPECT_EQ(VerdictsOf(kController, 1min), "up");
  lease = "cert-manager-controller";
  lease_namespace = "kube-system";
  holder = "ctl-1-external-cert-manager-controller";
  Run(3s, renewing);
  EXPECT_EQ(Leader()->lease.ToString(), "kube-system/cert-manager-controller");
}

TEST_F(Leases, NoneTurnsFindingOff) {
  StartWithLeader();
  Annotate("deployments", "ctl", "lease", "none");
  EXPECT_EQ(VerdictsOf(kController, 1min), "up");
}

TEST_F(Leases, AWorkloadAtZeroNeedsNoLeaderAndHasTimeToElectOne) {
  StartWithLeader();
  Run(25s);
  Settle("ctl", 0);
  Run(1s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "");
  Settle("ctl", 2);
  EXPECT_EQ(VerdictsOf(kController, 18s), "up");
  Run(4s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");
}

TEST_F(Leases, OneThatIsNamedBesideAUrlMustExist) {
  Start("kubernetes: {}\ntargets: [{name: a, url: ctl.dev.svc, lease: typo}]");
  Run(22s);
  EXPECT_EQ(VerdictsOf("a", 5s), "no_leader");
  EXPECT_EQ(LastError("a"), "the Lease dev/typo does not exist");
}

TEST_F(Leases, AnOutageGoesOnWhenTheLeaseMustBeWatchedAnew) {
  StartWithLeader();
  Release();
  Run(30s);
  Start("kubernetes: {}");
  Run(1min);
  Start("kubernetes: {auto: [{kind: workload}]}");
  EXPECT_EQ(VerdictsOf(kController, 30s), "unknown,no_leader");
}

TEST_F(Leases, AFoundLeaseIsNotForgottenWhileLeasesCannotBeListed) {
  StartWithLeader();
  Release();
  Start("kubernetes: {}");
  Run(1min);
  refusals["leases"] = 429;
  Start("kubernetes: {auto: [{kind: workload}]}");
  Run(1min);
  refusals.clear();
  Run(45s);
  EXPECT_EQ(VerdictsOf(kController, 5s), "no_leader");
}

TEST_F(Leases, TheAnnotationIsAMistakeWhereNoneAreWatched) {
  Put("services", "web", R"({"spec": {"ports": [{"port": 80}]}})");
  Annotate("services", "web", "probe", "true");
  Annotate("services", "web", "lease", "election");
  Start("kubernetes: {discover: true}");
  EXPECT_THAT(WhySkipped("dev/web"), HasSubstr("Leases are not watched"));
  EXPECT_EQ(api.Find("leases"), nullptr);
  Start("kubernetes: {discover: true, kinds: [service, workload]}");
  EXPECT_EQ(Snapshot("dev/web").target->cluster().lease, (ObjectKey{"dev", "election"}));
}

}  // namespace
}  // namespace sloprobe::monitor
