#include "exporter/status/api_json.h"

#include <utility>

#include "exporter/status/target_json.h"

namespace sloprobe::exporter {
namespace {

Json CountsJson(const TargetCounts& counts) {
  Json json = {{"paging_not_down", counts.paging_not_down},
               {"failing", counts.failing},
               {"blocked_total", counts.blocked},
               {"blocked", counts.blocked_by}};
  for (size_t state = 0; state < counts.states.size(); ++state) {
    json["states"][std::string(kTargetStateNames[state])] = counts.states[state];
  }
  for (const slo::Severity severity : slo::kSeverities) {
    json["alerts"][std::string(Name(severity))] = counts.alerts[static_cast<size_t>(severity)];
  }
  return json;
}

}  // namespace

Json ListHeadJson(const TargetPage& page, std::span<const monitor::SkippedTarget> skipped,
                  std::span<const monitor::Mistake> mistakes) {
  Json json = CountsJson(page.counts);
  json["tracked"] = page.tracked;
  json["total"] = page.total;
  json["offset"] = page.offset;
  json["mistakes"] = ArrayOf(mistakes, MistakeJson);
  json["skipped"] = ArrayOf(skipped, [](const monitor::SkippedTarget& target) -> Json {
    return {{"name", target.name}, {"why", target.why}};
  });
  return json;
}

absl::StatusOr<Json> RowsJson(const StatusSources& sources,
                              std::span<const slo::ListedHistory> targets, size_t days,
                              WallTime now) {
  Json rows = Json::array();
  for (const slo::ListedHistory& listed : targets) {
    const slo::Reach reach = {.verdicts = SummaryRange(*listed.history->Lock(), days, now)};
    const absl::StatusOr<Subject> subject = Subject::Read(sources, listed, reach, now);
    if (!subject.ok()) return subject.status();
    rows.push_back(SummaryJson(*subject, days, slo::Severity::kPage, now));
  }
  return rows;
}

}  // namespace sloprobe::exporter
