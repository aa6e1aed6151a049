#include "slo/report/span.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "base/field_error.h"
#include "base/status.h"
#include "slo/report/moment.h"
#include "slo/time_zone.h"
#include "tests/slo/report/reporting.h"

namespace sloprobe::slo {
namespace {

using ::testing::HasSubstr;

std::string SpanText(const SpanRequest& request) {
  const absl::StatusOr<Span> span = ParseSpan(request, kNow);
  if (!span.ok()) return std::string(Message(span.status()));
  return FormatTime(span->range.from) + " " + FormatTime(span->range.to) +
         (span->partial() ? " partial" : "");
}

TEST(Span, IsThisMonthSoFarOrWhatWasAsked) {
  EXPECT_EQ(SpanText({}), "2026-12-01T00:00:00Z 2026-12-10T12:00:00Z partial");
  EXPECT_EQ(SpanText({.month = "last"}), "2026-11-01T00:00:00Z 2026-12-01T00:00:00Z");
  EXPECT_EQ(SpanText({.month = "2026-10", .timezone = "Europe/Berlin"}),
            "2026-09-30T22:00:00Z 2026-10-31T23:00:00Z");
  EXPECT_EQ(
      SpanText({.from = "2026-11-03", .to = "2026-11-04T01:00:00Z", .timezone = "Asia/Tokyo"}),
      "2026-11-02T15:00:00Z 2026-11-04T01:00:00Z");
  EXPECT_EQ(SpanText({.from = "7d"}), "2026-12-03T12:00:00Z 2026-12-10T12:00:00Z");
}

TEST(Span, RefusesWhatItCannotBeSureOf) {
  EXPECT_THAT(SpanText({.month = "2026-13"}), HasSubstr("not a month"));
  EXPECT_THAT(SpanText({.month = "2026-11-03"}), HasSubstr("not a month"));
  EXPECT_THAT(SpanText({.month = "2027-01"}), HasSubstr("has not come yet"));
  EXPECT_THAT(SpanText({.month = "2026-11", .from = "7d"}), HasSubstr("not both"));
  EXPECT_THAT(SpanText({.to = "2026-11-03"}), HasSubstr("needs from"));
  EXPECT_THAT(SpanText({.from = "2026-11-03", .to = "2026-11-03"}), HasSubstr("must be before"));
  EXPECT_THAT(SpanText({.from = "2026-02-30"}), HasSubstr("from: \"2026-02-30\" is not a time"));
  EXPECT_THAT(SpanText({.from = "03/11/2026"}), HasSubstr("ambiguous"));
  EXPECT_THAT(SpanText({.timezone = "/etc/localtime"}), HasSubstr("not a time zone"));
}

std::string MomentText(std::string_view text, MomentStyle style) {
  const absl::StatusOr<WallTime> time = MomentReader(style).Read(text);
  return time.ok() ? FormatTime(*time) : std::string(Message(time.status()));
}

TEST(Moment, ReadsEachSpellingOfOneTime) {
  const MomentStyle berlin = {.zone = *ParseTimeZone("Europe/Berlin")};
  for (const char* text :
       {"2026-11-23T21:00:00Z", "2026-11-23t21:00:00z", "2026-11-23 22:00:00+01:00",
        "2026-11-23 16:00:00 -0500", "2026-11-23 21:00:00+00", "2026-11-23 21:00:00 UTC",
        "2026-11-23T22:00", "2026/11/23 22:00:00", "23.11.2026 22:00", "23/11/2026 22:00",
        "11/23/2026 10:00:00 PM", "11/23/2026, 10:00 pm", "23 Nov 2026 22:00",
        "Nov 23, 2026 10:00 PM", "1795467600", "1795467600,0", "1795467600000"}) {
    EXPECT_EQ(MomentText(text, berlin), "2026-11-23T21:00:00Z") << text;
  }
  EXPECT_EQ(MomentText("11/23/2026 12:30 AM", berlin), "2026-11-22T23:30:00Z");
  EXPECT_EQ(MomentText("2026-11-23 22:00:00,25", berlin), "2026-11-23T21:00:00.250Z");
}

TEST(Moment, NeverGuesses) {
  const MomentStyle berlin = {.zone = *ParseTimeZone("Europe/Berlin")};
  EXPECT_THAT(MomentText("2026-11-23 22:00", {}), HasSubstr("no time zone"));
  EXPECT_THAT(MomentText("03/11/2026 22:00", berlin), HasSubstr("day or month first"));
  EXPECT_THAT(MomentText("2026-10-25 02:30", berlin), HasSubstr("came twice"));
  EXPECT_THAT(MomentText("2026-03-29 02:30", berlin), HasSubstr("never happened"));
  EXPECT_THAT(MomentText("2026-11-23", berlin), HasSubstr("no time of day"));
  EXPECT_THAT(MomentText("1.79547E+09", berlin), HasSubstr("lost digits"));
  for (const char* text : {"46349.5", "23/11/26 22:00", "infinite-future", "", "20261123"}) {
    EXPECT_THAT(MomentText(text, berlin), HasSubstr("is not a time")) << text;
  }
  const MomentStyle american = {absl::UTCTimeZone(), DateOrder::kMonthFirst};
  EXPECT_EQ(MomentText("03/11/2026 22:00", american), "2026-03-11T22:00:00Z");
  EXPECT_THAT(MomentText("23/11/2026 22:00", american), HasSubstr("is not a time"));
}

TEST(SpanChoice, ReadsTheSameDatesInEachZone) {
  const Window tokyo = {.zone = *ParseTimeZone("Asia/Tokyo")};
  const Span own = *SpanChoice::Parse({.month = "last", .timezone = "slo"}, kNow)->For(tokyo);
  EXPECT_EQ(FormatTime(own.range.from), "2026-10-31T15:00:00Z");
  EXPECT_EQ(FormatTime(SpanChoice::Parse({.month = "last"}, kNow)->For(tokyo)->range.from),
            "2026-11-01T00:00:00Z");
}

TEST(SpanChoice, TakesAMonthThatHasBegunOnlyInSomeZones) {
  const WallTime eve = *ParseTime("2026-11-30T20:00:00Z");
  const SpanChoice december =
      SpanChoice::Parse({.month = "2026-12", .timezone = "slo"}, eve).value();
  EXPECT_EQ(december.For({.zone = *ParseTimeZone("Asia/Tokyo")})->range.length(),
            std::chrono::hours(5));
  EXPECT_GT(december.For({})->range.from, eve);
}

TEST(SpanChoice, RefusesOnlyAStartThatHasComeInNoZone) {
  const Window auckland = {.zone = *ParseTimeZone("Pacific/Auckland")};
  const SpanChoice tomorrow =
      SpanChoice::Parse({.from = "2026-12-11", .timezone = "slo"}, kNow).value();
  EXPECT_EQ(tomorrow.For(auckland)->range.length(), std::chrono::hours(1));
  EXPECT_TRUE(tomorrow.For({.zone = *ParseTimeZone("America/Los_Angeles")}).ok());
  EXPECT_THAT(
      Message(
          SpanChoice::Parse({.from = "2026-12-10T13:00:00Z", .timezone = "slo"}, kNow).status()),
      HasSubstr("has not come yet"));
}

TEST(SpanChoice, NamesTheFieldAtFault) {
  const auto field = [](const SpanRequest& request) {
    return FieldOf(SpanChoice::Parse(request, kNow).status());
  };
  EXPECT_EQ(field({.month = "2027-01", .timezone = "slo"}), "month");
  EXPECT_EQ(field({.from = "2027-01-01", .to = "2027-01-02"}), "from");
  EXPECT_EQ(field({.from = "7d", .to = "soon"}), "to");
  EXPECT_EQ(field({.timezone = "Mars/Olympus", .window = true}), "timezone");
  EXPECT_EQ(field({.month = "last", .window = true}), "window");
}

}  // namespace
}  // namespace sloprobe::slo
