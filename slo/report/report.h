#ifndef SLOPROBE_SLO_REPORT_REPORT_H_
#define SLOPROBE_SLO_REPORT_REPORT_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slo/attainment.h"
#include "slo/history.h"
#include "slo/report/span.h"
#include "slo/report/subjects.h"
#include "slo/series_registry.h"
#include "slo/timeline.h"

namespace sloprobe::slo {

struct ReportedOutage {
  Outage outage;                     // Not cut to the span.
  Amount cost;                       // The bad time that it put into the span.
  Millis excused{};                  // Its time there that was excluded.
  std::vector<std::string> members;  // Those of a composite that failed in it.
  std::vector<ParentCost> blocked_by;
};

struct SloCharts {
  std::vector<BudgetPoint> burn_down;
  std::vector<DayTally> days;
  int days_in_one = 1;  // Above 1 where the span is too long for a bar a day.
};

// One SLO over one span.
struct SloReport : Attainment {
  std::string target;
  Indicator indicator = Indicator::kAvailability;
  Counting counting = Counting::kTime;
  Labels labels;
  std::string group;                  // Its value of the label that the report is grouped by.
  std::optional<Duration> threshold;  // Only for latency.
  Span span;
  std::optional<Percentiles> latency;  // Of the target, so the same for each of its SLOs.
  TimeRange probed;   // The part of the span between the oldest probe kept and the newest.
  Millis disputed{};  // Not excluded, and good in one store but bad in another.
  std::vector<ReportedOutage> outages;
  std::vector<AlertSpan> alerts;  // Not cut to the span.
  std::vector<AppliedMaintenance> maintenance;
  Millis blocked{};                 // Bad time while a parent blocked it.
  bool blocked_is_excused = false;  // Then it is in the tally as excluded, and not as bad.
  std::vector<ParentCost> parents;
  std::shared_ptr<const Composition> composition;  // Null unless it is a composite.
  std::vector<MemberCost> members;
  SloCharts charts;  // Empty unless they were asked for.
};

struct Results {
  static Results Of(std::span<const SloReport> slos);

  size_t missed = 0;
  size_t met = 0;
  size_t no_data = 0;
};

struct Report {
  // The runs of `slos` that share a group. With no grouping that is one run, or none.
  std::vector<std::span<const SloReport>> Sections() const;

  Span span;  // It covers those of all its SLOs. Its zone is UTC where theirs differ.
  bool spans_differ = false;
  bool zones_differ = false;
  std::vector<std::string> scope;  // The terms that chose its targets, such as "team=shop".
  std::string group_by;
  Quorum quorum = Quorum::kAny;
  Absences absences;
  std::vector<SloReport> slos;  // By group, and worst first.
};

// It reads a few histories at a time, and of those only the span and as much around it as alerts
// and outages need. Its errors are those of ChooseSubjects, or of the source.
absl::StatusOr<Report> MakeReport(CopySource& source, const Rulebook& rulebook,
                                  const ReportRequest& request);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_REPORT_H_
