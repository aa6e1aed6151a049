#include "slo/figure_text.h"

#include <gtest/gtest.h>

#include <chrono>

namespace sloprobe::slo {
namespace {

using namespace std::chrono_literals;

TEST(FigureText, NeverFlatters) {
  EXPECT_EQ(FormatAchieved(0.9999999, {}), "99.999%");
  EXPECT_EQ(FormatAchieved(0.9999951, {999'995'000}), "99.9995%");
  EXPECT_EQ(FormatBudgetLeft(-0.0731), "-7.4%");
  EXPECT_EQ(FormatBudgetLeft(-0.00001), "-0.1%");
  EXPECT_EQ(FormatBudgetLeft(-0.07), "-7%");
  EXPECT_EQ(FormatBudgetSpent(1.0731), "107.4%");
  EXPECT_EQ(FormatCoverage(0.99999), "99.9%");
}

TEST(FigureText, KeepsTheMinutesOfALongOutage) {
  EXPECT_EQ(FormatRoughly(26h + 55min + 59s), "1d2h55m");
  EXPECT_EQ(FormatRoughly(43min + 12s + 999ms), "43m12s");
  EXPECT_EQ(FormatRoughly(std::chrono::days(110'000)), "110000d");
}

TEST(FigureText, GivesALatencyTwoDigitsOrAllItsWholeOnes) {
  EXPECT_EQ(FormatLatency(456us), "0.46 ms");
  EXPECT_EQ(FormatLatency(9990us), "10 ms");
  EXPECT_EQ(FormatLatency(405ms), "405 ms");
  EXPECT_EQ(FormatLatency(999'900us), "1 s");
  EXPECT_EQ(FormatLatency(12'300ms), "12 s");
}

}  // namespace
}  // namespace sloprobe::slo
