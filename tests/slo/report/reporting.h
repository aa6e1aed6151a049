#ifndef SLOPROBE_TESTS_SLO_REPORT_REPORTING_H_
#define SLOPROBE_TESTS_SLO_REPORT_REPORTING_H_

#include <gtest/gtest.h>

#include <chrono>
#include <string>

#include "slo/report/report.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {

inline constexpr WallTime kNow =
    std::chrono::sys_days(std::chrono::year(2026) / 12 / 10) + std::chrono::hours(12);

class Reporting : public ::testing::Test {
 protected:
  static constexpr Millis kStep = std::chrono::seconds(10);

  // Probes every 10 s for `length`, which fail during `down`.
  void Probe(const std::string& name, WallTime from, Millis length, TimeRange down = {}) {
    HistoryRecord record = {.rules = {.interval = kStep}};
    if (down.empty()) down = {from, from};
    for (const VerdictRun& run :
         {VerdictRun{from, kStep, (down.from - from) / kStep, true},
          VerdictRun{down.from, kStep, down.length() / kStep, false},
          VerdictRun{down.to, kStep, (from + length - down.to) / kStep, true}}) {
      record.ledgers[Indicator::kAvailability].Append(run);
    }
    record.MeasureExtents();
    const History probed(name, record);
    ASSERT_TRUE(registry_.Edit(name, [&](History& history) { history.Fill(probed); }).ok());
  }

  ReportRequest ForNovember() const { return {SpanChoice(span_)}; }
  Report Make(const ReportRequest& request) {
    return ReportOn(registry_, rulebook_, request).value();
  }
  Report November() { return Make(ForNovember()); }

  const Span span_ = *ParseSpan({.month = "2026-11"}, kNow);
  const WallTime first_ = span_.range.from;
  SeriesRegistry registry_;
  Rulebook rulebook_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_TESTS_SLO_REPORT_REPORTING_H_
