#include "monitor/discovery/follower.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "config/load.h"
#include "tests/monitor/discovery/fake_api.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class FollowerTest : public ::testing::Test {
 protected:
  void Configure(std::string_view text) {
    const auto config = config::LoadText(text);
    ASSERT_TRUE(config.ok()) << config.status();
    follower_.Configure(*config, {});
    Step();
  }

  void Step(Duration span = {}) {
    follower_.Advance(clock_.Steady());
    clock_.Advance(span);
    follower_.Advance(clock_.Steady());
  }

  // Answers the list of Services at `path`, and lets the targets be published.
  void List(std::string_view path, const std::vector<std::string>& services) {
    ASSERT_NE(api_.Find(path), nullptr) << path;
    api_.Find(path)->Finish(200, ListJson(services, 10));
    Step(1s);
  }

  void Announce(std::string_view type, std::string_view service) {
    api_.Find("services?watch")->Send(EventJson(type, service));
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    names.reserve(targets_.size());
    for (const auto& target : targets_) names.push_back(target->name);
    return names;
  }

  void Receive(Offers offers) {
    ++publications_;
    last_published_ = std::move(offers);
    for (const auto& [origin, offer] : last_published_) all_published_[origin] = offer;
    targets_.clear();
    skipped_.clear();
    for (const auto& [origin, offer] : all_published_) {
      targets_.insert(targets_.end(), offer.targets.begin(), offer.targets.end());
      skipped_.insert(skipped_.end(), offer.skipped.begin(), offer.skipped.end());
    }
  }

  SimulatedClock clock_;
  FakeApi api_;
  ApiClient client_{api_, [] { return config::ClusterAccess(); }};
  Cluster cluster_{clock_};
  config::TargetList targets_;
  std::vector<SkippedTarget> skipped_;
  int publications_ = 0;
  Offers last_published_;
  Offers all_published_;
  Follower follower_{client_, cluster_, [this](Offers offers) { Receive(std::move(offers)); }};
};

TEST_F(FollowerTest, ABadAnnotationSkipsItsServiceAlone) {
  Configure("kubernetes: {discover: true}");
  List("/api/v1/services",
       {ServiceJson("dev", "good"), ServiceJson("dev", "plain", 1, ""),
        ServiceJson("dev", "other.test/"),
        ServiceJson("dev", "bad", 1, R"("annotations":{"sloprobe.io/probe":"1"},)")});
  EXPECT_THAT(Names(), ElementsAre("dev/good"));
  ASSERT_EQ(skipped_.size(), 1);
  EXPECT_EQ(skipped_[0].name, "dev/bad");
}

TEST_F(FollowerTest, PublishesABurstOnceAndOnlyRemakesWhatChanged) {
  Configure("kubernetes: {discover: true}");
  List("/api/v1/services", {ServiceJson("dev", "a")});
  const auto first = targets_.at(0);
  for (const char* name : {"b", "c", "d"}) {
    Announce("ADDED", ServiceJson("dev", name, 11));
    Step(100ms);
  }
  EXPECT_EQ(publications_, 2);
  EXPECT_EQ(targets_.size(), 4);
  EXPECT_EQ(targets_.at(0), first);

  Announce("MODIFIED", ServiceJson("dev", "a", 12));
  Announce("ADDED", ServiceJson("dev", "plain", 13, ""));
  Step(1s);
  EXPECT_EQ(publications_, 2);
}

TEST_F(FollowerTest, AnEventAmongAThousandServicesPublishesThatServiceAlone) {
  Configure("kubernetes: {discover: true}");
  std::vector<std::string> services(1000);
  for (size_t i = 0; i < services.size(); ++i) {
    services[i] = ServiceJson("dev", fmt::format("s{}", i));
  }
  List("/api/v1/services", services);
  const auto expect_alone = [&](const std::string& name, size_t targets) {
    Step(1s);
    ASSERT_EQ(last_published_.size(), 1);
    EXPECT_EQ(last_published_.begin()->first.name, name);
    EXPECT_EQ(targets_.size(), targets);
  };
  Announce("ADDED", ServiceJson("dev", "new", 11));
  expect_alone("new", 1001);
  Announce("MODIFIED", ServiceJson("dev", "s1", 12, ""));
  expect_alone("s1", 1000);
  Announce("DELETED", ServiceJson("dev", "s2", 13));
  expect_alone("s2", 999);
}

TEST_F(FollowerTest, LogsWhyAServiceIsSkippedOnceAndWithdrawsItWithTheService) {
  Configure("kubernetes: {discover: true}");
  const std::string bad =
      ServiceJson("dev", "bad", 1, R"("annotations":{"sloprobe.io/probe":"1"},)");
  testing::internal::CaptureStderr();
  List("/api/v1/services", {bad});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("Service is skipped"));
  testing::internal::CaptureStderr();
  Configure("kubernetes: {discover: true}");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");

  Announce("DELETED", bad);
  Step(1s);
  EXPECT_THAT(skipped_, IsEmpty());
}

TEST_F(FollowerTest, AReloadKeepsTargetsWithoutWaitingForTheApi) {
  Configure("kubernetes: {discover: true}");
  List("/api/v1/services", {ServiceJson("dev", "a"), ServiceJson("shop", "b")});
  Configure("{kubernetes: {discover: true, namespaces: [dev]}, defaults: {interval: 3s}}");
  EXPECT_THAT(Names(), ElementsAre("dev/a"));
  EXPECT_EQ(targets_.at(0)->interval, 3s);

  Configure("kubernetes: {discover: true}");
  Step(5min);
  EXPECT_THAT(Names(), ElementsAre("dev/a"));

  Configure("targets: []");
  EXPECT_THAT(Names(), IsEmpty());
  EXPECT_THAT(api_.open, IsEmpty());
}

TEST_F(FollowerTest, AForbiddenNamespaceHoldsNoOtherBack) {
  Configure("kubernetes: {discover: true, namespaces: [dev, shop]}");
  api_.Find("/api/v1/namespaces/shop/services")->Finish(403);
  List("/api/v1/namespaces/dev/services", {ServiceJson("dev", "a")});
  EXPECT_THAT(Names(), ElementsAre("dev/a"));
  EXPECT_FALSE(follower_.healthy());
}

TEST_F(FollowerTest, TheSelectorNarrowsDiscoveryButNotThePodDirectory) {
  Configure("kubernetes: {discover: true, selector: tier=control}");
  List("/api/v1/services",
       {ServiceJson("dev", "a"),
        ServiceJson(
            "dev", "b", 1,
            R"("labels":{"tier":"control"},"annotations":{"prometheus.io/probe":"true"},)")});
  EXPECT_THAT(Names(), ElementsAre("dev/b"));
  api_.Find("endpointslices")->Finish(200, ListJson({}, 10, "", "EndpointSliceList"));
  Step();
  EXPECT_TRUE(cluster_.FindService("a.dev.svc", 80).port_listed);

  Configure("kubernetes: {discover: false}");
  EXPECT_THAT(Names(), IsEmpty());
  EXPECT_TRUE(cluster_.FindService("a.dev.svc", 80).port_listed);
}

}  // namespace
}  // namespace sloprobe::monitor
