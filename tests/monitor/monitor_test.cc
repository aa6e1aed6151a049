#include "monitor/monitor.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <future>
#include <utility>

#include "config/target_rules.h"
#include "tests/support/simulated_monitor.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;
using testing::SizeIs;

using Reconciling = SimulatedMonitor;
using Adopting = SimulatedMonitor;

const Adoption kAdoptShop = {"shop/healthz", "http_2xx", "", "99.5"};

TEST_F(Reconciling, EditingOneTargetLeavesTheGridStreakAndHistoryOfTheRest) {
  std::string others = "targets:\n";
  for (int i = 1; i < 100; ++i) others += fmt::format("- t{}\n", i);
  prober.answer = [](const auto&) { return Fails(FailureReason::kStatus, 0ms); };
  Load(others + "- t0");
  loop.RunFor(20s);
  Load(others + "- {url: t0, interval: 1s}");
  loop.RunFor(10s);
  for (int i = 1; i < 100; ++i) {
    const std::string name = fmt::format("t{}", i);
    const std::vector<WallTime> times = prober.TimesOf(name);
    ASSERT_THAT(times, SizeIs(3));
    EXPECT_EQ(times[2] - times[1], 10s);
    EXPECT_EQ(Snapshot(name).status.up, false);
    EXPECT_EQ(AvailabilityOf(name).bad_total, 30s);
  }
  EXPECT_THAT(prober.TimesOf("t0"), SizeIs(12));
}

TEST_F(Reconciling, ARemovedTargetStopsAndReturnsWithItsHistory) {
  prober.answer = [](const auto&) { return Fails(FailureReason::kStatus, 0ms); };
  Load("targets: [a]");
  loop.RunFor(1min);
  Load("targets: []");
  loop.RunFor(1h);
  EXPECT_THAT(monitor.Targets(), IsEmpty());
  EXPECT_THAT(prober.started, SizeIs(6));

  prober.answer = [](const auto&) { return Passes(0ms); };
  Load("targets: [{name: a, url: b, labels: {team: shop}, slo: {objective: 99}}]");
  loop.RunFor(3min);
  EXPECT_EQ(AvailabilityOf("a").availability, 0.75);
}

TEST_F(Reconciling, AConfiguredTargetKeepsItsNameFromADiscoveredOne) {
  Load("targets: [{name: dev/api, url: configured}]");
  Discover("found", "dev/api");
  EXPECT_EQ(monitor.Find("dev/api")->target()->url.Reveal(), "configured");
  EXPECT_THAT(monitor.Skipped(),
              testing::ElementsAre(SkippedTarget{"dev/api", "another target has this name"}));
}

TEST_F(Reconciling, ARenameWaitsUntilNoSourceOffersTheOldName) {
  prober.answer = [](const auto&) { return Fails(FailureReason::kStatus, 0ms); };
  Load("targets: []");
  Discover("a", "cart");
  loop.RunFor(1min);

  testing::internal::CaptureStderr();
  Load("targets: [{name: checkout, url: b, renamed_from: cart}]");
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("is ignored"));
  testing::internal::CaptureStderr();
  monitor.SetTargets(config::TargetSource::kFile, {});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(AvailabilityOf("cart").availability, 0);
  EXPECT_EQ(AvailabilityOf("checkout").availability, std::nullopt);

  monitor.SetTargets(config::TargetSource::kKubernetes, {});
  EXPECT_EQ(AvailabilityOf("checkout").availability, 0);
}

TEST_F(Reconciling, AReloadGivesItsSettingsToDiscoveredTargetsToo) {
  Load("targets: []");
  Discover("a");
  Load("metrics: {duration_buckets: [1, 2]}");
  EXPECT_THAT(*Snapshot("a").stats.duration_bounds, testing::ElementsAre(1, 2));
}

TEST(Shards, ANewOneTakesAnEvenShareAndNothingElseMoves) {
  std::array<int, 4> taken_from{};
  for (int i = 0; i < 20'000; ++i) {
    const std::string name = fmt::format("service-{}", i);
    if (ShardOf(name, 5) == ShardOf(name, 4)) continue;
    ASSERT_EQ(ShardOf(name, 5), 4);
    ++taken_from.at(ShardOf(name, 4));
  }
  EXPECT_THAT(taken_from, testing::Each(testing::AllOf(testing::Gt(900), testing::Lt(1100))));
}

TEST_F(Adopting, TwoScrapersCountATargetOnce) {
  Load("targets: []");
  for (int second = 0; second < 60; ++second) {
    ASSERT_EQ(*monitor.Adopt(kAdoptShop), *monitor.Adopt(kAdoptShop));
    loop.RunFor(1s);
  }
  EXPECT_THAT(prober.started, SizeIs(6));
  EXPECT_EQ(prober.started[0].request.rules, monitor.config()->on_demand.rules);
  EXPECT_EQ(AvailabilityOf("shop/healthz").objective.ratio(), 0.995);
}

TEST_F(Adopting, StopsAnHourAfterTheLastRequestAndKeepsTheHistory) {
  Load("targets: []");
  ASSERT_TRUE(*monitor.Adopt(kAdoptShop));
  loop.RunFor(59min);
  monitor.DropIdleAdoptions();
  EXPECT_THAT(monitor.Targets(), SizeIs(1));
  loop.RunFor(1min);
  monitor.DropIdleAdoptions();
  EXPECT_THAT(monitor.Targets(), IsEmpty());
  EXPECT_EQ(
      TargetSnapshot::Of(**monitor.Adopt(kAdoptShop), clock.Now()).status.slos[0].availability, 1);
}

TEST_F(Adopting, TheLatestObjectiveWins) {
  Load("targets: []");
  const auto first = *monitor.Adopt(kAdoptShop);
  EXPECT_EQ(*monitor.Adopt({"shop/healthz", "http_2xx", "", "99"}), first);
  EXPECT_EQ(AvailabilityOf("shop/healthz").objective.ratio(), 0.99);
  EXPECT_FALSE(monitor.Adopt({"shop/healthz", "http_2xx", "", "100"}).ok());
}

TEST_F(Adopting, LeavesAConfiguredTargetAloneWhateverItsName) {
  Load("targets: [{name: shop, url: shop/healthz}, cart]");
  EXPECT_EQ(*monitor.Adopt(kAdoptShop), nullptr);
  EXPECT_EQ(*monitor.Adopt({"cart", "http_2xx", "", "99"}), nullptr);
  EXPECT_THAT(monitor.Targets(), SizeIs(2));
  EXPECT_EQ(monitor.adoptions_refused(), 0);
}

TEST_F(Adopting, YieldsToATargetThatIsConfiguredLater) {
  Load("targets: []");
  ASSERT_TRUE(*monitor.Adopt(kAdoptShop));
  Load("targets: [shop/healthz]");
  EXPECT_EQ(*monitor.Adopt(kAdoptShop), nullptr);
  EXPECT_EQ(Snapshot("shop/healthz").target->source, config::TargetSource::kConfig);
}

TEST_F(Adopting, RefusesPastTheCap) {
  Load("on_demand: {max_adopted: 1}");
  EXPECT_TRUE(*monitor.Adopt(kAdoptShop));
  EXPECT_FALSE(*monitor.Adopt({"cart", "http_2xx", "", "99"}));
  EXPECT_TRUE(*monitor.Adopt(kAdoptShop));
  EXPECT_EQ(monitor.adoptions_refused(), 1);
}

TEST_F(Adopting, NeverGivesOneUrlTheFiguresOfAnotherWithTheSameName) {
  Load("targets: []");
  EXPECT_TRUE(*monitor.Adopt({"shop/item?id=1", "http_2xx", "", "99"}));
  EXPECT_FALSE(*monitor.Adopt({"shop/item?id=2", "http_2xx", "", "99"}));
  loop.RunFor(Adoptions::kNameHeldFor);
  EXPECT_TRUE(*monitor.Adopt({"shop/item?id=2", "http_2xx", "", "99"}));
}

// The monitor posts while it holds its lock, which lets a test act in the middle of a change.
struct InterruptingLoop final : Loop {
  explicit InterruptingLoop(Loop& real) : inner(real) {}

  void Post(std::function<void()> task) override {
    ++posts;
    if (on_next_post) std::exchange(on_next_post, nullptr)();
    inner.Post(std::move(task));
  }
  std::unique_ptr<Timer> MakeTimer(std::function<void()> callback) override {
    return inner.MakeTimer(std::move(callback));
  }

  Loop& inner;
  std::function<void()> on_next_post;
  int posts = 0;
};

TEST_F(Reconciling, AChangedTargetFileTouchesOnlyTheTargetsThatChanged) {
  InterruptingLoop counting(loop);
  Monitor counted({{&counting, &prober}}, registry, clock);
  counted.Configure(*config::LoadText("targets: []"));
  // Like a file that is read again, this makes every target anew.
  const auto read_file = [&](const std::string& interval_of_first) {
    config::TargetList targets(500);
    for (size_t i = 0; i < targets.size(); ++i) {
      config::Target target = *config::MakeTarget(
          *counted.config(),
          {.source = config::TargetSource::kFile, .url = fmt::format("t{}", i), .objective = "99"});
      if (i == 0 && !interval_of_first.empty())
        target.interval = *config::ParseInterval(interval_of_first);
      targets[i] = std::make_shared<const config::Target>(std::move(target));
    }
    counted.SetTargets(config::TargetSource::kFile, targets);
    return std::ranges::count_if(targets, [&](const auto& target) {
      return counted.Find(target->name)->target() == target;
    });
  };
  EXPECT_EQ(read_file("10s"), 500);
  counting.posts = 0;
  EXPECT_EQ(read_file("20s"), 1) << "targets that were configured again";
  EXPECT_EQ(counting.posts, 1);
  loop.RunFor({});
}

TEST_F(Adopting, NeitherWaitsForAReloadNorLosesItsFiguresMeanwhile) {
  InterruptingLoop interrupting(loop);
  Monitor busy({{&interrupting, &prober}}, registry, clock);
  const auto config = *config::LoadText("targets: [configured]");
  busy.Configure(config);
  const Adoption known = {"shop/item?id=1", "http_2xx", "", "99"};
  const Adoption newcomer = {"cart", "http_2xx", "", "99"};
  const auto adopted = *busy.Adopt(known);
  ASSERT_TRUE(adopted);

  std::future<void> calls;
  interrupting.on_next_post = [&] {
    calls = std::async(std::launch::async, [&] {
      EXPECT_EQ(*busy.Adopt(known), adopted);
      EXPECT_EQ(*busy.Adopt({"shop/item?id=2", "http_2xx", "", "99"}), nullptr);
      EXPECT_EQ(*busy.Adopt({"configured", "http_2xx", "", "99"}), nullptr);
      EXPECT_EQ(*busy.Adopt(newcomer), nullptr);
    });
    EXPECT_EQ(calls.wait_for(30s), std::future_status::ready);
  };
  busy.Configure(config);
  calls.get();
  EXPECT_TRUE(*busy.Adopt(newcomer));
  loop.RunFor({});
}

}  // namespace
}  // namespace sloprobe::monitor
