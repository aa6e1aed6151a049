// Holds reports equal to a count that looks at each probe in turn and shares no code with them.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <random>
#include <string>
#include <vector>

#include "slo/report/report.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

using std::chrono::days;
using std::chrono::minutes;

// Months whose ends lie near a change of the clocks: at midnight in Santiago, by half an hour on
// Lord Howe. February 2028 has 29 days.
struct Scene {
  const char* zone;
  int year;
  int month;
};
constexpr Scene kScenes[] = {{"Europe/Berlin", 2026, 3},       {"Europe/Berlin", 2026, 10},
                             {"America/New_York", 2026, 11},   {"America/Santiago", 2026, 9},
                             {"Asia/Kathmandu", 2026, 12},     {"UTC", 2028, 2},
                             {"Australia/Lord_Howe", 2026, 10}};

absl::Time AsAbsl(WallTime time) { return absl::FromUnixMillis(time.time_since_epoch().count()); }
WallTime AsWall(absl::Time time) { return WallTime(Millis(absl::ToUnixMillis(time))); }

class World {
 public:
  explicit World(uint64_t seed) : random_(seed), scene_(kScenes[seed % std::size(kScenes)]) {
    EXPECT_TRUE(absl::LoadTimeZone(scene_.zone, &zone_));
    start_ = AsWall(absl::FromCivil(month(), zone_)) - days(3);
    policy_.objective.parts_per_billion = Pick(0, 1) == 0 ? 900'000'000 : 995'000'000;
    policy_.latency = {Millis(100), {950'000'000}};
    policy_.failure_threshold = static_cast<int>(Pick(1, 3));
    AddProbes();
    for (int64_t left = Pick(0, 4); left > 0; --left) AddWindow();
  }

  absl::CivilMonth month() const { return absl::CivilMonth(scene_.year, scene_.month); }
  WallTime AnyProbeTime() { return probes_[Pick(0, std::ssize(probes_) - 1)].time; }

  // The maintenance is given only now, so it corrects the past.
  Report Ask(SpanRequest request) const {
    SeriesRegistry registry;
    Rules rules = {std::make_shared<Policy>(policy_), minutes(10), {{"team", "shop"}}};
    const SharedHistory history = registry.Open("api");
    history->Lock()->Configure(rules, start_);
    for (const Observation& probe : probes_) history->Lock()->Record(probe);
    rules.maintenance = std::make_shared<std::vector<MaintenanceWindow>>(windows_);
    request.timezone = scene_.zone;
    return *ReportOn(registry, {.targets = {{"api", rules}}},
                     {*SpanChoice::Parse(request, start_ + days(99))});
  }

  template <typename Holds>
  void Check(const Report& report, Holds holds) const {
    ASSERT_EQ(report.slos.size(), 2);
    for (const SloReport& slo : report.slos) {
      const Tally tally = CountEach(slo.indicator, holds, report.span.range.length());
      EXPECT_EQ(slo.tally, tally);
      const double objective = slo.objective.ratio();
      const double budget = (1 - objective) * ToSeconds(report.span.range.length());
      EXPECT_NEAR(slo.budget_seconds, budget, 1e-6);
      EXPECT_NEAR(slo.budget_remaining, 1 - ToSeconds(tally.bad.time()) / budget, 1e-9);
      const Millis counted = (tally.good + tally.bad).time();
      ASSERT_EQ(slo.met.has_value(), counted > Millis(0));
      if (slo.met) {
        EXPECT_DOUBLE_EQ(*slo.availability, ToSeconds(tally.good.time()) / ToSeconds(counted));
        EXPECT_EQ(*slo.met,
                  tally.good.time() * 1'000'000'000 >= counted * slo.objective.parts_per_billion);
      }
      std::vector<TimeRange> outages;
      outages.reserve(slo.outages.size());
      for (const ReportedOutage& reported : slo.outages) outages.push_back(reported.outage.range());
      EXPECT_EQ(outages, FindOutages(report.span.range));
    }
  }

  absl::TimeZone zone() const { return zone_; }

 private:
  int64_t Pick(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % static_cast<uint64_t>(most - least + 1));
  }

  // On whole quarters of an hour, so that many fall exactly on an edge.
  void AddProbes() {
    Millis interval = minutes(30);
    bool down = false;
    for (WallTime time = start_; time < start_ + days(37); time += interval) {
      if (Pick(0, 150) == 0) time += minutes(15 * Pick(1, 200));
      if (Pick(0, 150) == 0) interval = minutes(15 * Pick(1, 4));
      if (Pick(0, down ? 3 : 60) == 0) down = !down;
      probes_.push_back({time, interval, !down, Millis(Pick(90, 101))});
    }
  }

  void AddWindow() {
    MaintenanceWindow window;
    if (Pick(0, 3) == 0) window.labels = {{"team", Pick(0, 1) == 0 ? "shop" : "other"}};
    if (Pick(0, 3) == 0) window.targets = {Pick(0, 1) == 0 ? "api" : "other"};
    const WallTime from = AnyProbeTime();
    window.when = TimeRange{from, from + minutes(15 * Pick(1, 400))};
    if (Pick(0, 2) > 0) {
      window.when =
          WeeklyRecurrence{{absl::Weekday::sunday, static_cast<absl::Weekday>(Pick(0, 5))},
                           minutes(30 * (Pick(-4, 7) + 48) % 1440),
                           minutes(30 * Pick(1, 12)),
                           zone_,
                           start_ - days(9)};
    }
    windows_.push_back(window);
  }

  static bool Covers(const MaintenanceWindow& window, WallTime time) {
    if (!window.targets.empty() && window.targets[0] != "api") return false;
    if (!window.labels.empty() && window.labels.at("team") != "shop") return false;
    if (const auto* once = std::get_if<TimeRange>(&window.when)) {
      return once->from <= time && time < once->to;
    }
    const auto& weekly = std::get<WeeklyRecurrence>(window.when);
    const absl::CivilDay today = absl::ToCivilDay(AsAbsl(time), weekly.zone);
    return std::ranges::any_of(std::array{today - 1, today}, [&](absl::CivilDay day) {
      const auto local = absl::CivilSecond(day) + weekly.at.count() / 1000;
      const WallTime from = AsWall(weekly.zone.At(local).pre);
      return std::ranges::count(weekly.weekdays, absl::GetWeekday(day)) > 0 && from <= time &&
             time < from + weekly.length;
    });
  }

  template <typename Holds>
  Tally CountEach(Indicator indicator, Holds holds, Millis length) const {
    Tally tally;
    for (const Observation& probe : probes_) {
      if (!holds(probe.time)) continue;
      const bool quick = indicator == Indicator::kAvailability || probe.latency <= Millis(100);
      if (std::ranges::any_of(windows_, [&](const auto& w) { return Covers(w, probe.time); })) {
        tally.excluded += probe.interval;
      } else {
        Amount& side = probe.success && quick ? tally.good : tally.bad;
        side = side + probe.interval;
      }
    }
    tally.unknown = std::max(length - (tally.good + tally.bad).time() - tally.excluded, Millis(0));
    return tally;
  }

  WallTime EndOf(size_t index) const { return probes_[index].time + probes_[index].interval; }

  // No interval here is under five minutes, so three of them decide.
  bool EndsInALongGap(size_t index) const {
    return index + 1 == probes_.size() ||
           probes_[index + 1].time - EndOf(index) > 3 * probes_[index].interval;
  }

  std::vector<TimeRange> FindOutages(TimeRange range) const {
    std::vector<TimeRange> outages;
    for (size_t first = 0, last = 0; first < probes_.size(); first = ++last) {
      if (probes_[first].success) continue;
      while (!EndsInALongGap(last) && !probes_[last + 1].success) ++last;
      const TimeRange outage = {probes_[first].time,
                                EndsInALongGap(last) ? EndOf(last) : probes_[last + 1].time};
      if (static_cast<int>(last - first) + 1 >= policy_.failure_threshold &&
          outage.from < range.to && outage.to > range.from) {
        outages.push_back(outage);
      }
    }
    return outages;
  }

  std::mt19937_64 random_;
  Scene scene_;
  absl::TimeZone zone_;
  WallTime start_;
  Policy policy_;
  std::vector<Observation> probes_;
  std::vector<MaintenanceWindow> windows_;
};

TEST(ReportProperty, AMonthHoldsTheProbesWhoseLocalDateIsInIt) {
  for (uint64_t seed = 0; seed < 21; ++seed) {
    SCOPED_TRACE(seed);
    const World world(seed);
    const Report report = world.Ask({.month = absl::FormatCivilTime(world.month())});
    world.Check(report, [&](WallTime time) {
      return absl::ToCivilMonth(AsAbsl(time), world.zone()) == world.month();
    });
  }
}

TEST(ReportProperty, ASpanHoldsItsStartAndNotItsEnd) {
  for (uint64_t seed = 100; seed < 121; ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    const auto [from, to] = std::minmax({world.AnyProbeTime(), world.AnyProbeTime()});
    const TimeRange range = {from, to};
    world.Check(world.Ask({.from = FormatTime(from), .to = FormatTime(to)}),
                [range](WallTime time) { return range.from <= time && time < range.to; });
  }
}

}  // namespace
}  // namespace sloprobe::slo
