#include "exporter/status/api_json.h"

#include <utility>

#include "base/version.h"
#include "exporter/status/detail_json.h"
#include "exporter/status/target_json.h"

namespace sloprobe::exporter {
namespace {

std::string WithServerFields(Json json, const StatusSources& sources, WallTime now) {
  json["now"] = FormatTime(now);
  json["version"] = Version();
  json["notices"] = ArrayOf(sources.notices, [](const Notice& notice) -> Json {
    return {{"kind", notice.kind}, {"message", notice.message}};
  });
  return Serialise(json);
}

Json CountsJson(const TargetCounts& counts) {
  Json json = {{"paging_not_down", counts.paging_not_down}, {"failing", counts.failing}};
  for (size_t state = 0; state < counts.states.size(); ++state) {
    json["states"][std::string(kTargetStateNames[state])] = counts.states[state];
  }
  for (const slo::Severity severity : slo::kSeverities) {
    json["alerts"][std::string(Name(severity))] = counts.alerts[static_cast<size_t>(severity)];
  }
  return json;
}

}  // namespace

absl::StatusOr<std::string> TargetPageJson(const StatusSources& sources, const TargetPage& page,
                                           const TargetQuery& query, WallTime now) {
  Json json = CountsJson(page.counts);
  json["tracked"] = page.tracked;
  json["total"] = page.total;
  json["offset"] = page.offset;
  json["limit"] = query.limit;
  json["next"] = page.next ? Json(page.next->ToString()) : Json();
  json["mistakes"] = ArrayOf(sources.mistakes, MistakeJson);
  json["skipped"] = ArrayOf(sources.skipped, [](const monitor::SkippedTarget& target) -> Json {
    return {{"name", target.name}, {"why", target.why}};
  });
  json["targets"] = Json::array();
  for (const slo::ListedHistory& listed : page.targets) {
    const slo::Reach reach = {.verdicts = SummaryRange(*listed.history->Lock(), query.days, now)};
    const absl::StatusOr<Subject> subject = Subject::Read(sources, listed, reach, now);
    if (!subject.ok()) return subject.status();
    json["targets"].push_back(SummaryJson(*subject, query.days, slo::Severity::kPage, now));
  }
  return WithServerFields(std::move(json), sources, now);
}

absl::StatusOr<std::string> TargetDetailJson(const StatusSources& sources,
                                             const slo::ListedHistory& listed, WallTime now) {
  absl::StatusOr<Json> json = DetailJson(sources, listed, now);
  if (!json.ok()) return json.status();
  return WithServerFields(*std::move(json), sources, now);
}

}  // namespace sloprobe::exporter
