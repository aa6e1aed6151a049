#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slo/replicas/backfill.h"
#include "slo/replicas/wire.h"
#include "tests/slo/store/store_fixture.h"

namespace sloprobe::slo {
namespace {

// Other stores, whose every question and answer goes through the bytes between peers.
class WiredPeers final : public CopySource {
 public:
  SimulatedTarget Add(History& history, WallTime from) {
    history.Configure(RulesOf({}), from);
    histories_.push_back(&history);
    return {history, from};
  }

  absl::StatusOr<Catalog> ReadCatalog(std::span<const std::string> /*names*/) override {
    return Catalog();
  }

  absl::StatusOr<std::vector<HistoryCopy>> ReadCopies(
      std::span<const CopyRequest> requests) override {
    CopyAnswer answer;
    for (const std::string& message : EncodeRequests(requests, 100)) {
      std::vector<HistoryCopy> copies;
      copies.reserve(histories_.size());
      for (const History* history : histories_)
        copies.push_back({std::to_string(copies.size()), false, *history});
      answer.Add(DecodeAnswer(EncodeCopies(DecodeRequests(message).value(), copies, {})).value());
    }
    return answer.copies;
  }

 private:
  std::vector<const History*> histories_;
};

class Backfilling : public StoreTest {
 protected:
  size_t Take(const std::string& name = "api") {
    const Inheritance inheritance = {name, "api", {start_ - 400 * kDay, clock.Now()}};
    return Backfill(*registry, peers_, {&inheritance, 1}, start_, clock.Now()).value().histories;
  }

  const WallTime start_ = clock.Now();
  WiredPeers peers_;
};

TEST_F(Backfilling, GivesALiveHistoryItsPastOnceAndKeepsItsOwnVerdicts) {
  Restart();
  History there("api");
  SimulatedTarget old_owner = peers_.Add(there, start_ - 2 * kDay);
  old_owner.ProbeFor(kDay, true);
  old_owner.ProbeFor(5min, false);
  old_owner.ProbeFor(kDay, true);
  SharedHistory live = Probe("api", 6, false);

  EXPECT_EQ(Take(), 1);
  const Figures figures = live->Lock()->Read(clock.Now()).slos.front();
  EXPECT_EQ(figures.tally.good, Amount(2 * kDay - 5min));
  EXPECT_EQ(figures.tally.bad, Amount(6min));
  EXPECT_EQ(live->Lock()->up_state().up, false);
  const History whole = registry->Read("api", kWholePast).value();
  EXPECT_EQ(whole.Outages(kAllTime, clock.Now()).front().error(), "refused");
  EXPECT_EQ(whole.Latency(kAllTime)->p50, there.Latency(kAllTime)->p50);
  EXPECT_THAT(whole.state().copied, testing::ElementsAre(TimeRange{start_ - 2 * kDay, start_}));

  const std::string taken = Describe(*registry);
  EXPECT_EQ(Take(), 0);
  live.reset();
  Restart();
  EXPECT_EQ(Take(), 0);
  EXPECT_EQ(Describe(*registry), taken);
  EXPECT_EQ(registry->Read("api", {})->state().copied, whole.state().copied);
}

TEST_F(Backfilling, TakesWhatAnyReplicaSawAsBad) {
  Restart();
  History first("api");
  History second("api");
  peers_.Add(first, start_ - 1h).ProbeFor(30min, true);
  peers_.Add(second, start_ - 40min).ProbeFor(20min, false);
  EXPECT_EQ(Take(), 1);
  EXPECT_EQ(AllOf("api"), (Weights{20min, 20min, 120}));
}

TEST_F(Backfilling, AReplicaThatAnswersLaterStillBringsWhatOnlyItSawAsBad) {
  Restart();
  SharedHistory live = Probe("api", 6, true);
  History first("api");
  peers_.Add(first, start_ - 1h).ProbeFor(1h, true);
  EXPECT_EQ(Take(), 1);
  History second("api");
  peers_.Add(second, start_ - 5min).ProbeFor(6min, false);
  EXPECT_EQ(Take(), 1);
  EXPECT_EQ(Take(), 0);
  EXPECT_EQ(live->Lock()->Read(clock.Now()).slos.front().tally.bad, Amount(5min));

  live.reset();
  Restart();
  EXPECT_EQ(AllOf("api"), (Weights{56min, 5min, 30}));
  EXPECT_EQ(registry->Read("api", kWholePast)->Outages(kAllTime, clock.Now()).at(0).error(),
            "refused");
}

TEST_F(Backfilling, BadTimeOnAnotherGridTakesNoVerdictThatItOnlyTouches) {
  Restart();
  History first("api");
  peers_.Add(first, start_ - 1h).ProbeFor(1h, true);
  EXPECT_EQ(Take(), 1);
  History second("api");
  peers_.Add(second, start_ - 30min + 3s).ProbeFor(1min, false);
  EXPECT_EQ(Take(), 1);
  EXPECT_EQ(AllOf("api"), (Weights{1h - 50s, 50s, 5}));
}

TEST_F(Backfilling, LeavesTheSlotUnderWayToOurOwnProbe) {
  Restart();
  const SharedHistory live = Probe("api", 3, true);
  registry->directory().List({std::make_shared<const Listing>(Listing{"api"}), live});
  History there("api");
  peers_.Add(there, start_ - 1min).ProbeFor(100s, true);
  clock.Advance(1s);
  EXPECT_EQ(Take(), 1);
  EXPECT_EQ(AllOf("api").good, Amount(90s));
}

TEST_F(Backfilling, AFormerNameBringsItsMaintenanceAlong) {
  Restart();
  History there("old");
  peers_.Add(there, start_ - 1h).ProbeFor(1h, false);
  registry->Declare(std::array{std::make_shared<const DeclaredWindow>(
      DeclaredWindow{"move", "move", {"old"}, {}, {start_ - 10min, start_ + 1h}})});
  const SharedHistory live = Probe("api", 6, false);
  EXPECT_EQ(Take("old"), 1);
  EXPECT_EQ(live->Lock()->Read(clock.Now()).slos.front().tally.bad, Amount(51min));
}

TEST(CopyWire, AnAnswerThatIsCutAnywhereIsRefused) {
  History history("api");
  history.Configure(RulesOf({}), SimulatedClock::kStart);
  SimulatedTarget{history}.ProbeFor(1min, true);
  const std::string bytes =
      EncodeCopies(std::array{CopyRequest{"api", kWholePast}},
                   std::array{HistoryCopy{"a", true, history}}, {{"shard 1 of 2"}, false});
  EXPECT_FALSE(DecodeAnswer(bytes).value().absences.complete);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(DecodeAnswer(bytes.substr(0, size))) << size;
}

}  // namespace
}  // namespace sloprobe::slo
