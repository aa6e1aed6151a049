#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "slo/replicas/wire.h"
#include "tests/slo/store/store_fixture.h"

namespace sloprobe::slo {
namespace {

class StoredRequestsTest : public StoreTest {
 protected:
  SharedHistory Open(const std::string& name = "cart/pay") {
    SharedHistory history = registry->Open(name);
    registry->Configure(
        history,
        {.policy = std::make_shared<const Policy>(Policy{.counting = Counting::kExact}),
         .interval = kMinute,
         .request_slo = "cart"},
        clock.Now());
    return history;
  }

  // That end `ago` before the start.
  std::vector<MinuteCount> Minutes(Millis ago, Millis length, int64_t bad) const {
    std::vector<MinuteCount> minutes;
    for (WallTime minute = end - ago - length; minute < end - ago; minute += kMinute)
      minutes.push_back({minute, 100 * Amount::kOneEvent, bad * Amount::kOneEvent});
    return minutes;
  }

  Weights Stored() const {
    return registry->Read("cart/pay", kWholePast)->events().Weigh(kAllTime);
  }

  const WallTime end = std::chrono::floor<std::chrono::minutes>(clock.Now());
};

TEST_F(StoredRequestsTest, CountsCorrectionsAndAlertsSurviveARestart) {
  Restart();
  {
    const SharedHistory history = Open();
    history->Lock()->CountRequests(Minutes(0h, 1h, 1), end, clock.Now());
    store->Flush();
    history->Lock()->CountRequests(Minutes(1h, 9 * kDay, 0), end, clock.Now());
    store->Flush();
    history->Lock()->CountRequests(Minutes(0h, 10min, 50), end, clock.Now());
    history->Lock()->JudgeRequests();
    history->Lock()->NoteCountedAs(77);
    store->Flush();
  }
  Restart();
  EXPECT_EQ(Stored().bad.events(), 50 + 500);
  EXPECT_EQ(Stored().total().events(), (9 * 1440 + 60) * 100);
  const History stored = registry->Read("cart/pay", kWholePast).value();
  EXPECT_EQ(stored.rules().request_slo, "cart");
  EXPECT_EQ(stored.state().counted_as, 77);
  EXPECT_EQ(stored.TakeGlance(clock.Now()).alert(), Severity::kPage);
  EXPECT_EQ(stored.extent().range(), (TimeRange{end - 9 * kDay - 1h, end}));
}

TEST_F(StoredRequestsTest, MinutesGoOnceTheyAreOlderThanTheRetention) {
  Restart({.needed_now = true, .retention = 40 * kDay});
  Open()->Lock()->CountRequests(Minutes(20 * kDay, 1h, 7), end, clock.Now());
  Open()->Lock()->CountRequests(Minutes(0h, 1h, 1), end, clock.Now());
  const auto bad_after = [&](int days) {
    for (int day = 0; day < days; ++day) {
      clock.Advance(kDay);
      store->Flush();
    }
    return Stored().bad.events();
  };
  EXPECT_EQ(bad_after(19), 60 * 8);
  EXPECT_EQ(bad_after(3), 60);
  Restart({.needed_now = true, .retention = 40 * kDay});
  EXPECT_EQ(Stored().total().events(), 6000);
}

TEST_F(StoredRequestsTest, ItsNameStandsForItsValuesUntilItIsSplitNoMore) {
  Restart();
  Open()->Lock()->CountRequests(Minutes(1h, 1h, 0), end, clock.Now());
  const auto values = [&] {
    return RegistryCopies(*registry, "here")
        .ReadCatalog(std::vector<std::string>{"cart"})
        ->ValuesOf("cart");
  };
  EXPECT_EQ(values(), std::vector<std::string>{"cart/pay"});
  Open("cart")->Lock()->CountRequests(Minutes(0h, 2h, 0), end, clock.Now());
  EXPECT_TRUE(values().empty());
}

TEST_F(StoredRequestsTest, APeersCopyPassesWholeAndFillsOnlyOnce) {
  Restart();
  History theirs = Open()->Copy();
  theirs.CountRequests(Minutes(0h, 5h, 2), end, clock.Now());
  const CopyRequest request = {"cart/pay", kWholePast};
  const HistoryCopy copy = {"peer", true, theirs};
  const History received =
      DecodeAnswer(EncodeCopies({&request, 1}, {&copy, 1}, {})).value().copies.at(0).history;

  Open()->Lock()->CountRequests(Minutes(0h, 1h, 2), end, clock.Now());
  EXPECT_TRUE(registry->FillWithCopy("cart/pay", received).value());
  EXPECT_FALSE(registry->FillWithCopy("cart/pay", received).value());
  EXPECT_EQ(Stored().bad.events(), 600);
}

}  // namespace

}  // namespace sloprobe::slo
