#include "base/time.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/status.h"

namespace sloprobe {
namespace {

using std::chrono::days;
using std::chrono::minutes;
using std::chrono::seconds;
using testing::HasSubstr;

TEST(ParseDuration, ReadsEveryUnitExactly) {
  EXPECT_EQ(*ParseDuration("250ms"), Millis(250));
  EXPECT_EQ(*ParseDuration("0.1s"), Millis(100));
  EXPECT_EQ(*ParseDuration("1h30m"), minutes(90));
  EXPECT_EQ(*ParseDuration("30d"), days(30));
  EXPECT_EQ(*ParseDuration("4w"), days(28));
  EXPECT_EQ(*ParseDuration(" 10 S "), seconds(10));
  EXPECT_EQ(*ParseDuration("0"), seconds(0));
}

TEST(ParseDuration, SaysHowToMendABareNumber) {
  EXPECT_EQ(Message(ParseDuration("10").status()), "10 needs a unit, such as 10s");
}

TEST(ParseDuration, RefusesWhatItCouldOnlyGuess) {
  for (const char* text : {"", "s", "1M", "1y", "1.2.3s", "-1s", "5s3", "1e3s", ".s"}) {
    EXPECT_FALSE(ParseDuration(text).ok()) << text;
  }
  EXPECT_THAT(std::string(Message(ParseDuration("99999999999999999999d").status())),
              HasSubstr("100 years"));
}

TEST(FormatDuration, WritesTheShortestText) {
  EXPECT_EQ(FormatDuration(minutes(5)), "5m");
  EXPECT_EQ(FormatDuration(minutes(90)), "1h30m");
  EXPECT_EQ(FormatDuration(days(28)), "28d");
  EXPECT_EQ(FormatDuration(Millis(1500)), "1s500ms");
  EXPECT_EQ(FormatDuration(seconds(0)), "0s");
}

TEST(ParseTime, NeedsAZone) {
  EXPECT_EQ(FormatTime(*ParseTime("2026-11-03T23:00:00+01:00")), "2026-11-03T22:00:00Z");
  EXPECT_EQ(FormatTime(*ParseTime("2026-11-03T22:00:00.25Z")), "2026-11-03T22:00:00.250Z");
  EXPECT_EQ(FormatTime(*ParseTime("2026-11-03 23:00:00+01:00")), "2026-11-03T22:00:00Z");
  EXPECT_FALSE(ParseTime("2026-11-03T22:00:00").ok());
  EXPECT_FALSE(ParseTime("infinite-future").ok());
}

}  // namespace
}  // namespace sloprobe
