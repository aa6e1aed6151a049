#include "exporter/status/detail_json.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <ranges>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "exporter/status/relations_json.h"
#include "exporter/status/round_json.h"
#include "exporter/status/target_json.h"
#include "slo/timeline.h"

namespace sloprobe::exporter {
namespace {

constexpr size_t kDetailDays = 30;
constexpr Millis kDetailPast = std::chrono::days(kDetailDays);
constexpr int kBurnDownSteps = 180;
constexpr size_t kListedOutages = 50;
constexpr size_t kListedSpells = 20;
constexpr size_t kNearestMaintenance = 5;  // Of the past, and as many that have not ended.
constexpr size_t kMostMaintenance = 50;    // Likewise, with the nearest of every other reason.

template <typename Item>
std::span<const Item> LastOf(const std::vector<Item>& items, size_t count) {
  return std::span(items).last(std::min(items.size(), count));
}

// It holds the verdicts of every outage that is listed, so that each has its cost.
absl::StatusOr<Subject> ReadForDetail(const StatusSources& sources,
                                      const slo::ListedHistory& listed, WallTime now) {
  const slo::TimeRange shown = SummaryRange(*listed.history->Lock(), kDetailDays, now)
                                   .Joined(slo::Trailing(kDetailPast, now));
  slo::Reach reach = {shown.RoundedOut(slo::DurationLog::kDay), slo::kAllTime, shown};
  absl::StatusOr<Subject> subject = Subject::Read(sources, listed, reach, now);
  if (!subject.ok()) return subject;
  const std::vector<slo::Outage> outages = subject->history.Outages(slo::kAllTime, now);
  const std::span<const slo::Outage> latest = LastOf(outages, kListedOutages);
  if (latest.empty() || latest.front().start >= reach.verdicts.from) return subject;
  reach.verdicts.from = latest.front().start;
  return Subject::Read(sources, listed, reach, now);
}

Json LatencyJson(const slo::History& history, slo::TimeRange range) {
  return PercentilesJson(history.Latency(range));
}

void AddLatency(const slo::History& history, WallTime now, Json& json) {
  const slo::Window& window = history.rules().policy->window;
  json["slos"][0]["latency_seconds"] = LatencyJson(history, slo::Period::Of(window, now).so_far);
  for (const int days : {1, 7, 30}) {
    const std::chrono::days length(days);
    json["latency_seconds"][FormatDuration(length)] =
        LatencyJson(history, slo::Trailing(length, now));
  }
  const slo::TimeRange shown = slo::LastDays(kDetailDays, window.zone, now);
  size_t index = 0;
  for (const slo::DayTally& day :
       DailyHistory(history, slo::Indicator::kAvailability, shown, window.zone)) {
    json["days"][index++]["latency_seconds"] = LatencyJson(history, day.range);
  }
  std::vector<slo::SlowSpell> spells;
  if (history.rules().policy->latency) spells = SlowSpells(history, shown);
  json["slow_spells"] =
      ArrayOf(LastOf(spells, kListedSpells), [](const slo::SlowSpell& spell) -> Json {
        return {{"start", FormatTime(spell.range.from)},
                {"end", FormatTime(spell.range.to)},
                {"slow_seconds", ToSeconds(spell.slow)}};
      });
}

// The first few of `times`, which go away from the present, and then the first of each other
// reason, so that a nightly window hides no rare one.
template <typename Times>
void ChooseMaintenance(Times times, WallTime not_before,
                       std::vector<const slo::AppliedMaintenance*>& chosen) {
  std::set<std::string_view> reasons;
  size_t count = 0;
  for (const slo::AppliedMaintenance& time : times) {
    const bool is_new = reasons.insert(time.reason).second && time.range.to > not_before;
    if (count < kNearestMaintenance || (is_new && count < kMostMaintenance)) {
      chosen.push_back(&time);
      ++count;
    }
  }
}

Json MaintenanceJson(const slo::History& history, WallTime now) {
  constexpr std::chrono::days kReach(3 * 366);
  std::vector<slo::AppliedMaintenance> past;
  std::vector<slo::AppliedMaintenance> coming;
  for (slo::AppliedMaintenance& time : history.Maintenance({now - kReach, now + kReach})) {
    (time.range.to <= now ? past : coming).push_back(std::move(time));
  }
  std::vector<const slo::AppliedMaintenance*> chosen;
  ChooseMaintenance(std::span(past) | std::views::reverse, now - kDetailPast, chosen);
  std::ranges::reverse(chosen);
  ChooseMaintenance(std::span(coming), now, chosen);
  return ArrayOf(chosen, [](const slo::AppliedMaintenance* time) -> Json {
    const slo::SharedWindow& declared = time->declared;
    return {{"reason", time->reason},
            {"start", FormatTime(time->range.from)},
            {"end", FormatTime(time->range.to)},
            {"id", declared ? Json(declared->id) : Json()},
            {"created_at", declared ? Json(FormatTime(declared->created.time)) : Json()},
            {"created_by", declared ? Json(declared->created.by) : Json()}};
  });
}

Json BurnDownJson(const slo::History& history, slo::Indicator indicator, WallTime now) {
  const slo::Period period = slo::Period::Of(history.rules().policy->window, now);
  return ArrayOf(BurnDown(history, indicator, period, kBurnDownSteps),
                 [](const slo::BudgetPoint& point) -> Json {
                   return {{"time", FormatTime(point.time)},
                           {"budget_remaining", point.remaining},
                           {"known", point.known}};
                 });
}

Json ProbesJson(const Subject& subject) {
  const std::optional<slo::LatencyObjective>& latency = subject.history.rules().policy->latency;
  return ArrayOf(subject.recent.samples, [&](const monitor::ProbeSample& sample) -> Json {
    const bool slow = latency && sample.outcome == prober::Outcome::kSuccess &&
                      sample.seconds > static_cast<float>(ToSeconds(latency->threshold));
    return {{"time", FormatTime(sample.time)},
            {"result", ResultName(sample.outcome)},
            {"duration_seconds", sample.seconds},
            {"slow", slow}};
  });
}

Json StepStatsJson(const monitor::StepStats& step) {
  Json json = StepJson(step.last);
  json["failures"] = step.failures;
  json["passes"] = step.passes;
  json["mean_seconds"] = step.passes > 0
                             ? Json(ToSeconds(step.passing_time) / static_cast<double>(step.passes))
                             : Json();
  return json;
}

// An Ingress, HTTPRoute or Probe, which is NAMESPACE/KIND/NAME, gives targets whose names go on.
bool Concerns(const monitor::Mistake& mistake, std::string_view target) {
  return target == mistake.name ||
         (std::ranges::count(mistake.name, '/') == 2 && target.starts_with(mistake.name + "/"));
}

}  // namespace

absl::StatusOr<Json> DetailJson(const StatusSources& sources, const slo::ListedHistory& listed,
                                WallTime now) {
  const absl::StatusOr<Subject> subject = ReadForDetail(sources, listed, now);
  if (!subject.ok()) return subject.status();
  const slo::History& history = subject->history;

  Json json = SummaryJson(*subject, kDetailDays, slo::Severity::kTicket, now);
  for (Json& figures : json["slos"]) {
    for (const slo::Indicator indicator : slo::kIndicators) {
      if (figures["slo"] == Name(indicator))
        figures["burn_down"] = BurnDownJson(history, indicator, now);
    }
  }
  AddLatency(history, now, json);
  const std::vector<slo::Outage> outages = history.Outages(slo::kAllTime, now);
  json["outage_count"] = outages.size();
  json["outages"] = ArrayOf(LastOf(outages, kListedOutages),
                            [&](const slo::Outage& outage) { return OutageJson(history, outage); });
  json["probes"] = ProbesJson(*subject);
  json["failures"] = ArrayOf(subject->recent.failures, FailureJson);
  json["endpoints"] = EndpointsJson(subject->stats.endpoints);
  json["steps"] = ArrayOf(subject->stats.steps, StepStatsJson);
  json["members"] = MembersJson(history, now);
  json["dependencies"] = DependenciesJson(history, subject->glance, now);
  json["maintenance"] = MaintenanceJson(history, now);
  json["certificate_expiry"] = TimeOrNull(subject->stats.cert_expiry);
  json["mistakes"] = Json::array();
  for (const monitor::Mistake& mistake : sources.mistakes) {
    if (subject->listing.source == "kubernetes" && Concerns(mistake, subject->listing.name)) {
      json["mistakes"].push_back(MistakeJson(mistake));
    }
  }
  return json;
}

}  // namespace sloprobe::exporter
