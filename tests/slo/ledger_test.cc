// Figures, maintenance and alerts need nothing but a Ledger, so they serve one that counts events.

#include "slo/ledger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <vector>

#include "slo/alert_replay.h"
#include "slo/figures.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

// Requests by the minute, without a gap.
class RequestCounts final : public Ledger {
 public:
  void Add(int minutes, int64_t good, int64_t bad) {
    for (; minutes > 0; --minutes) by_minute_[end()] = {Amount(good), Amount(bad), bad};
  }
  WallTime end() const { return WallTime(1min * std::ssize(by_minute_)); }

  Weights Weigh(TimeRange range) const override {
    Weights sum;
    for (const auto& [time, weights] : by_minute_) {
      if (range.Contains(time)) sum = sum + weights;
    }
    return sum;
  }
  Millis Covered(TimeRange range) const override {
    return 1min *
           std::distance(by_minute_.lower_bound(range.from), by_minute_.lower_bound(range.to));
  }
  Amount BudgetBase(Millis /*span*/, const Weights& weights) const override {
    return weights.total();
  }
  std::optional<TimeRange> FirstFrom(WallTime time) const override {
    const auto found = by_minute_.lower_bound(time);
    if (found == by_minute_.end()) return std::nullopt;
    return TimeRange{found->first, found->first + 1min};
  }
  std::optional<TimeRange> LastBefore(WallTime time) const override {
    const auto after = by_minute_.lower_bound(time);
    if (after == by_minute_.begin()) return std::nullopt;
    return FirstFrom(std::prev(after)->first);
  }
  std::vector<WallTime> LongGaps(TimeRange /*range*/) const override { return {}; }

 private:
  std::map<WallTime, Weights> by_minute_;
};

TEST(EventLedger, ItsBudgetIsAShareOfEventsAndQuietMinutesAreCovered) {
  RequestCounts requests;
  requests.Add(20, 0, 0);
  requests.Add(9, 1000, 0);
  requests.Add(1, 995, 5);
  const Policy policy = {.window = {.length = 1h}};
  const WallTime now = requests.end() - 1min;
  const Figures figures = ComputeFigures({requests, {}}, policy, policy.objective, now);
  EXPECT_EQ(figures.availability, 0.9995);
  EXPECT_EQ(figures.budget_remaining, 0.5);
  EXPECT_EQ(figures.coverage, 0.5);
  EXPECT_EQ(figures.burn_rates.at(0).rate, 1.0);

  const std::vector<TimeRange> maintenance = {{now, now + 1min}};
  EXPECT_EQ(ComputeFigures({requests, maintenance}, policy, policy.objective, now).availability,
            1.0);
}

TEST(EventLedger, PagesWhenBothBurnRatesAreAboveTheFactor) {
  RequestCounts requests;
  requests.Add(60, 1000, 0);
  // 500 bad of the hour's 60,000 burn at 8.3, and 1,000 at 16.7.
  requests.Add(2, 500, 500);
  requests.Add(10, 1000, 0);
  const Policy policy = {.window = {.length = 1h}};
  EXPECT_THAT(
      ReplayAlerts(policy, policy.objective, {requests, {}}, {kAllTime, requests.end()}).value(),
      testing::ElementsAre(AlertSpan{Severity::kPage, WallTime(61min), WallTime(66min)}));
}

}  // namespace
}  // namespace sloprobe::slo
