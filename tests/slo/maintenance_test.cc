#include "slo/maintenance.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "slo/calendar.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TimeRange Between(std::string_view from, std::string_view to) { return {At(from), At(to)}; }

MaintenanceWindow SundaysInBerlin(Millis at, std::optional<WallTime> until = {}) {
  return {.reason = "patching",
          .when = WeeklyRecurrence{{absl::Weekday::sunday},
                                   at,
                                   1h,
                                   Zone("Europe/Berlin"),
                                   At("2026-01-01T00:00:00Z"),
                                   until}};
}

TEST(Maintenance, KeepsItsLocalTimeAcrossChangesOfTheClocks) {
  // 02:30 does not exist on 29 March, and comes twice on 25 October.
  const MaintenanceWindow window = SundaysInBerlin(2h + 30min);
  EXPECT_THAT(Occurrences(window, Between("2026-03-20T00:00:00Z", "2026-04-06T00:00:00Z")),
              ElementsAre(Between("2026-03-22T01:30:00Z", "2026-03-22T02:30:00Z"),
                          Between("2026-03-29T01:30:00Z", "2026-03-29T02:30:00Z"),
                          Between("2026-04-05T00:30:00Z", "2026-04-05T01:30:00Z")));
  EXPECT_THAT(Occurrences(window, Between("2026-10-24T00:00:00Z", "2026-11-02T00:00:00Z")),
              ElementsAre(Between("2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z"),
                          Between("2026-11-01T01:30:00Z", "2026-11-01T02:30:00Z")));
}

TEST(Maintenance, IsCutToSinceUntilAndTheSpan) {
  const MaintenanceWindow window = SundaysInBerlin(23h + 30min, At("2026-01-11T23:00:00Z"));
  EXPECT_THAT(Occurrences(window, kAllTime),
              ElementsAre(Between("2026-01-04T22:30:00Z", "2026-01-04T23:30:00Z"),
                          Between("2026-01-11T22:30:00Z", "2026-01-11T23:00:00Z")));
  const TimeRange monday = Between("2026-01-04T23:10:00Z", "2026-01-04T23:20:00Z");
  EXPECT_THAT(Occurrences(window, monday), ElementsAre(monday));
}

TEST(Maintenance, AppliesWhereBothNameAndLabelsMatch) {
  const MaintenanceWindow window = {.targets = {"a", "b"}, .labels = {{"team", "shop"}}};
  EXPECT_TRUE(AppliesTo(window, "b", {{"env", "prod"}, {"team", "shop"}}));
  EXPECT_FALSE(AppliesTo(window, "c", {{"team", "shop"}}));
  EXPECT_FALSE(AppliesTo(window, "a", {{"team", "search"}}));
  EXPECT_FALSE(AppliesTo(window, "a", {}));
  EXPECT_TRUE(AppliesTo({}, "a", {}));
}

TEST(Maintenance, IsWithdrawnOnlyIfPastTimeCountsAgain) {
  const TimeRange past = {WallTime(), At("2026-02-01T00:00:00Z")};
  const auto withdrawn = [&](const MaintenanceWindow& before,
                             std::vector<MaintenanceWindow> after) {
    return !Withdrawn({&before, 1}, after, past).empty();
  };
  const MaintenanceWindow weekly = SundaysInBerlin(2h);
  EXPECT_TRUE(withdrawn(weekly, {}));
  EXPECT_TRUE(withdrawn(weekly, {SundaysInBerlin(3h)}));
  EXPECT_TRUE(withdrawn(weekly, {SundaysInBerlin(2h, At("2026-01-20T00:00:00Z"))}));
  EXPECT_FALSE(withdrawn(weekly, {SundaysInBerlin(2h, past.to)}));
  EXPECT_FALSE(withdrawn({.when = TimeRange{past.to, past.to + 1h}}, {}));

  const MaintenanceWindow narrow = {.reason = "reworded", .targets = {"a"}, .when = weekly.when};
  EXPECT_TRUE(withdrawn(weekly, {narrow}));
  EXPECT_FALSE(withdrawn(narrow, {weekly}));
}

TEST(Calendar, PeriodsRunFromLocalMidnight) {
  const auto period = [](Window::Kind kind, const std::string& zone, std::string_view now) {
    return WindowAt({.kind = kind, .zone = Zone(zone)}, At(now));
  };
  EXPECT_EQ(period(Window::Kind::kWeek, "Europe/Berlin", "2026-03-29T21:59:59.999Z"),
            Between("2026-03-22T23:00:00Z", "2026-03-29T22:00:00Z"));
  EXPECT_EQ(period(Window::Kind::kWeek, "Europe/Berlin", "2026-03-29T22:00:00Z"),
            Between("2026-03-29T22:00:00Z", "2026-04-05T22:00:00Z"));
  EXPECT_EQ(period(Window::Kind::kQuarter, "UTC", "2026-12-31T23:59:59Z"),
            Between("2026-10-01T00:00:00Z", "2027-01-01T00:00:00Z"));
  // Asunción skipped the midnight that began October 2023.
  EXPECT_EQ(period(Window::Kind::kMonth, "America/Asuncion", "2023-10-01T04:00:00Z"),
            Between("2023-10-01T04:00:00Z", "2023-11-01T03:00:00Z"));
}

TEST(TimeRanges, UniteAndSubtract) {
  const auto range = [](int from, int to) {
    return TimeRange{WallTime(from * 1s), WallTime(to * 1s)};
  };
  const std::vector<TimeRange> united =
      Unite({range(7, 9), range(1, 4), range(2, 3), range(4, 5), range(6, 6)});
  EXPECT_THAT(united, ElementsAre(range(1, 5), range(7, 9)));
  EXPECT_THAT(Subtract(range(2, 10), united), ElementsAre(range(5, 7), range(9, 10)));
  EXPECT_THAT(Subtract(range(1, 5), united), IsEmpty());
}

}  // namespace
}  // namespace sloprobe::slo
