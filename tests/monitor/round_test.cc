#include "monitor/round.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "monitor/rounds/fold.h"
#include "tests/support/simulated_monitor.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using config::EndpointRule;
using prober::Outcome;
using testing::HasSubstr;

// A letter for each pod: it Passes, Fails, is Unknown to us, or fails while Not ready.
RoundResult FoldLetters(EndpointRule rule, std::string_view letters) {
  std::vector<EndpointResult> endpoints;
  for (const char letter : letters) {
    const Millis time(100 * (letters.size() - endpoints.size()));
    prober::ProbeResult result = letter == 'P' ? Passes(time) : Fails(FailureReason::kConnect);
    if (letter == 'U') result.outcome = Outcome::kUnknown;
    endpoints.push_back({"", "pod-" + std::to_string(endpoints.size()), letter != 'N', result});
  }
  return Fold(rule, endpoints);
}

TEST(Fold, KeepsBothBoundsOfTheTimeThatTheRuleNeeded) {
  prober::ProbeResult stalled = Passes(900ms);
  stalled.own_time = 890ms;
  const std::vector<EndpointResult> pods = {{.result = stalled}, {.result = Passes(300ms)}};
  const prober::ProbeResult all = Fold(EndpointRule::kAll, pods).probe;
  EXPECT_EQ(all.charged(), 300ms);
  EXPECT_EQ(all.duration, 900ms);
  const prober::ProbeResult any = Fold(EndpointRule::kAny, pods).probe;
  EXPECT_EQ(any.charged(), 10ms);
  EXPECT_EQ(any.duration, 300ms);
}

TEST(Fold, FollowsTheRuleOverReadyPods) {
  const std::vector<std::tuple<EndpointRule, std::string, Outcome>> cases = {
      {EndpointRule::kAny, "FP", Outcome::kSuccess},
      {EndpointRule::kAny, "UP", Outcome::kSuccess},
      {EndpointRule::kAny, "FF", Outcome::kFailure},
      {EndpointRule::kAny, "FU", Outcome::kUnknown},
      {EndpointRule::kMajority, "PF", Outcome::kFailure},
      {EndpointRule::kMajority, "PPF", Outcome::kSuccess},
      {EndpointRule::kMajority, "PUF", Outcome::kUnknown},
      {EndpointRule::kMajority, "FUF", Outcome::kFailure},
      {EndpointRule::kAll, "PPN", Outcome::kSuccess},
      {EndpointRule::kAll, "PU", Outcome::kUnknown},
      {EndpointRule::kAll, "UF", Outcome::kFailure},
  };
  for (const auto& [rule, letters, outcome] : cases) {
    EXPECT_EQ(FoldLetters(rule, letters).probe.outcome, outcome) << letters;
  }
}

TEST(Fold, TakesAsLongAsTheLastProbeThatItNeeded) {
  EXPECT_EQ(FoldLetters(EndpointRule::kAny, "PPP").probe.duration, 100ms);
  EXPECT_EQ(FoldLetters(EndpointRule::kMajority, "PPP").probe.duration, 200ms);
  EXPECT_EQ(FoldLetters(EndpointRule::kAll, "PPP").probe.duration, 300ms);
}

TEST(Fold, NamesThePodThatFailedAndShowsUnreadyOnes) {
  const RoundResult round = FoldLetters(EndpointRule::kAll, "PFN");
  EXPECT_EQ(round.probe.error, "1 of 2 endpoints passed, 2 needed; pod-1: it broke");
  EXPECT_EQ(round.endpoints.size(), 3);
  EXPECT_EQ(FoldLetters(EndpointRule::kAny, "NN").probe.reason, FailureReason::kNoEndpoints);
}

struct FixedPods : ClusterView {
  ServicePods FindService(std::string_view /*host*/, uint16_t /*port*/) const override {
    return answer;
  }
  ServicePods FindServiceOnly(std::string_view /*host*/, uint16_t /*port*/) const override {
    return {answer.state, answer.port_listed};
  }
  ServicePods FindContainerPort(const config::ContainerPort& /*port*/) const override {
    return answer;
  }
  std::string domain() const override { return "k8s.test"; }
  WorkloadPods FindWorkload(const config::WorkloadKey& /*key*/) const override { return {}; }
  Leadership FindLeader(const ObjectKey& /*lease*/, Duration /*interval*/) const override {
    return {};
  }
  std::vector<ObjectKey> FindLeasesHeldBy(const std::string& /*ns*/,
                                          std::span<const std::string> /*pods*/) const override {
    return {};
  }

  ServicePods answer;
};

struct Rounds : SimulatedMonitor {
  void RunOneRound(std::string_view endpoints) {
    monitor.SetCluster(pods);
    Load("targets: [{name: a, url: 'a.dev.svc:8081', endpoints: " + std::string(endpoints) + "}]");
    loop.RunFor(10s);
  }

  std::shared_ptr<FixedPods> pods = std::make_shared<FixedPods>();
  const IpAddress v4 = *IpAddress::Parse("192.0.2.7");
  const IpAddress v6 = *IpAddress::Parse("2001:db8::7");
};

TEST_F(Rounds, ProbeADualStackPodOnceAtItsOwnPort) {
  pods->answer = {ServicePods::State::kKnown, true, {{"pod", {v6, v4}, 9000, true}}};
  RunOneRound("all");
  ASSERT_EQ(prober.started.size(), 1);
  EXPECT_EQ(prober.started[0].request.pinned->address, v4);
  EXPECT_EQ(prober.started[0].request.pinned->port, 9000);
  EXPECT_EQ(prober.started[0].request.target.Reveal(), "a.dev.svc:8081");
}

TEST_F(Rounds, LetAnAnnotatedServiceRedirectToItsFullNameInThisCluster) {
  monitor.SetCluster(pods);
  Load("targets: []");
  Discover("a.dev.svc");
  loop.RunFor(10s);
  ASSERT_EQ(prober.started.size(), 2) << "at once, and then on its grid";
  const config::HostRules& rules = *prober.started[0].request.rules;
  EXPECT_TRUE(rules.Permits("a.dev.svc.k8s.test", &v4));
  EXPECT_FALSE(rules.Permits("a.dev.svc.cluster.local", &v4));
  EXPECT_FALSE(rules.Permits("b.dev.svc.k8s.test", &v4));
}

TEST_F(Rounds, FailWithNoPod) {
  pods->answer.state = ServicePods::State::kKnown;
  RunOneRound("any");
  EXPECT_EQ(Snapshot("a").stats.failures[static_cast<size_t>(FailureReason::kNoEndpoints)], 1);
}

TEST_F(Rounds, AreUnknownUntilTheApiHasAnswered) {
  pods->answer.state = ServicePods::State::kUnknown;
  RunOneRound("any");
  EXPECT_EQ(Snapshot("a").stats.unknowns, 1);
  EXPECT_EQ(AvailabilityOf("a").availability, std::nullopt);
}

TEST_F(Rounds, ShareOneDeadlineWithTheLookupOfAPlainName) {
  prober.addresses.addresses = {v4, *IpAddress::Parse("192.0.2.8")};
  RunOneRound("all");
  ASSERT_EQ(prober.started.size(), 2);
  EXPECT_EQ(prober.started[1].request.timeout, 5s - ScriptedProber::kLookupTime);
  EXPECT_EQ(prober.started[1].request.pinned->port, 8081);
  EXPECT_EQ(Snapshot("a").stats.duration_sum, ScriptedProber::kLookupTime + Passes().duration);
}

TEST_F(Rounds, SuggestEndpointsWhenTheServiceLacksThePort) {
  pods->answer.state = ServicePods::State::kKnown;
  prober.answer = [](const auto&) { return Fails(FailureReason::kConnect); };
  RunOneRound("service");
  pods->answer.port_listed = true;
  loop.RunFor(10s);
  const std::vector<FailedProbe> failures = monitor.Find("a")->Recent().failures;
  ASSERT_EQ(failures.size(), 2);
  EXPECT_THAT(failures[0].error, HasSubstr("does not list port 8081: set `endpoints: any`"));
  EXPECT_EQ(failures[1].error, "it broke");
}

}  // namespace
}  // namespace sloprobe::monitor
