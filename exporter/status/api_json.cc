#include "exporter/status/api_json.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/version.h"
#include "exporter/status/condition.h"
#include "exporter/status/round_json.h"
#include "exporter/status/series.h"
#include "slo/calendar.h"
#include "slo/tally.h"

namespace sloprobe::exporter {
namespace {

using Json = nlohmann::json;

constexpr size_t kDetailDays = 30;
constexpr size_t kListedOutages = 50;
constexpr int kListedMaintenance = 5;  // Of the past, and as many that have not ended.

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json TimeOrNull(std::optional<WallTime> time) { return time ? Json(FormatTime(*time)) : Json(); }

Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json ReasonOrNull(std::optional<FailureReason> reason) {
  return reason ? Json(Name(*reason)) : Json();
}

std::string_view ResultName(prober::Outcome outcome) {
  if (outcome == prober::Outcome::kSuccess) return "success";
  return outcome == prober::Outcome::kFailure ? "failure" : "unknown";
}

template <typename Range, typename Convert>
Json ArrayOf(Range&& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : std::forward<Range>(items)) array.push_back(convert(item));
  return array;
}

// An error may quote bytes of a peer that are not UTF-8.
std::string Serialise(const Json& json) {
  return EscapeC1Controls(json.dump(-1, ' ', false, Json::error_handler_t::replace)) + "\n";
}

Json SloJson(const slo::History& history, const slo::Figures& figures) {
  const slo::Policy& policy = *history.rules().policy;
  const std::optional<slo::Severity> alert = FiringSeverity(figures);
  Json json = {{"slo", Name(figures.indicator)},
               {"objective", figures.objective.ratio()},
               {"window", WindowName(policy.window)},
               {"window_seconds", ToSeconds(figures.window)},
               {"availability", OrNull(figures.availability)},
               {"met", OrNull(figures.met)},
               {"coverage", figures.coverage},
               {"budget_seconds", figures.budget_seconds},
               {"budget_remaining", figures.budget_remaining},
               {"alert", alert ? Json(Name(*alert)) : Json()},
               {"burn_rates", ArrayOf(figures.burn_rates, [](const slo::BurnRate& burn) -> Json {
                  return {{"window", FormatDuration(burn.window)}, {"rate", OrNull(burn.rate)}};
                })}};
  if (figures.indicator == slo::Indicator::kLatency) {
    json["threshold_seconds"] = ToSeconds(policy.latency->threshold);
  }
  return json;
}

Json DayJson(const DayTally& day, slo::Objective objective) {
  return {{"date", absl::FormatCivilTime(day.day)},
          {"met", OrNull(slo::Met(day.tally.weights(), objective))},
          {"good_seconds", ToSeconds(day.tally.good.time())},
          {"bad_seconds", ToSeconds(day.tally.bad.time())},
          {"excluded_seconds", ToSeconds(day.tally.excluded)},
          {"unknown_seconds", ToSeconds(day.tally.unknown)}};
}

Json OutageJson(const slo::Outage& outage) {
  return {{"start", FormatTime(outage.start)},
          {"end", TimeOrNull(outage.end)},
          {"end_seen", outage.end_seen},
          {"reason", ReasonOrNull(outage.reason)},
          {"error", TextOrNull(outage.error())}};
}

Json FailureJson(const monitor::FailedProbe& probe) {
  const bool judged = probe.outcome == prober::Outcome::kFailure;
  return {{"time", FormatTime(probe.time)},
          {"result", ResultName(probe.outcome)},
          {"reason", judged ? Json(Name(probe.reason)) : Json()},
          {"error", probe.error}};
}

Json LatencyJson(const std::optional<slo::Percentiles>& latency) {
  if (!latency) return {};
  return {{"p50", ToSeconds(latency->p50)},
          {"p95", ToSeconds(latency->p95)},
          {"p99", ToSeconds(latency->p99)}};
}

// All that is shown of one name. It is a copy, so that a probe never waits for the JSON.
struct Subject {
  const slo::Listing& listing;
  slo::History history;
  Condition condition;
  monitor::RecentProbes recent;  // These two are empty unless it is probed.
  monitor::ProbeStats stats;
};

absl::StatusOr<Subject> ReadSubject(const StatusSources& sources, const slo::ListedHistory& listed,
                                    const slo::Reach& reach, WallTime now) {
  absl::StatusOr<slo::History> history = sources.registry.Read(listed.listing->name, reach);
  if (!history.ok()) return history.status();
  Subject subject = {*listed.listing, *std::move(history),
                     ReadCondition(*listed.history->Lock(), now)};
  if (const auto probed = sources.find_probed(listed.listing->name)) {
    subject.recent = probed->Recent();
    subject.stats = probed->Stats();
  }
  return subject;
}

slo::Window WindowOf(const slo::ListedHistory& listed) {
  return listed.history->Lock()->rules().policy->window;
}

Json SummaryJson(const Subject& subject, size_t days, WallTime now) {
  const slo::Listing& listing = subject.listing;
  const slo::History& history = subject.history;
  const slo::Policy& policy = *history.rules().policy;
  const std::optional<slo::Outage> outage = history.LatestOutage(now);
  const std::vector<monitor::FailedProbe>& failures = subject.recent.failures;
  return {{"name", listing.name},
          {"url", listing.url},
          {"module", listing.module},
          {"source", listing.source},
          {"labels", listing.labels},
          {"runbook", TextOrNull(listing.runbook)},
          {"interval_seconds", ToSeconds(history.rules().interval)},
          {"timezone", policy.window.zone.name()},
          {"state", Name(subject.condition.state)},
          {"pods", PodsJson(subject.stats.pods)},
          {"leader", LeaderJson(subject.stats.leader.get())},
          {"last_outage", outage ? OutageJson(*outage) : Json()},
          {"last_failure", failures.empty() ? Json() : FailureJson(failures.back())},
          {"slos", ArrayOf(subject.condition.status.slos,
                           [&](const slo::Figures& figures) { return SloJson(history, figures); })},
          {"days", ArrayOf(DailyHistory(history, days, now),
                           [&](const DayTally& day) { return DayJson(day, policy.objective); })}};
}

Json MaintenanceJson(const slo::History& history, WallTime now) {
  constexpr std::chrono::days kReach(3 * 366);
  std::vector<slo::AppliedMaintenance> nearest;
  std::vector<slo::AppliedMaintenance> coming;
  for (slo::AppliedMaintenance& time : history.Maintenance({now - kReach, now + kReach})) {
    (time.range.to <= now ? nearest : coming).push_back(std::move(time));
  }
  nearest.erase(nearest.begin(),
                std::ranges::prev(nearest.end(), kListedMaintenance, nearest.begin()));
  nearest.insert(nearest.end(), coming.begin(),
                 std::ranges::next(coming.begin(), kListedMaintenance, coming.end()));
  return ArrayOf(nearest, [](const slo::AppliedMaintenance& time) -> Json {
    return {{"reason", time.reason},
            {"start", FormatTime(time.range.from)},
            {"end", FormatTime(time.range.to)}};
  });
}

Json BudgetPointJson(const BudgetPoint& point) {
  return {{"time", FormatTime(point.time)}, {"budget_remaining", point.remaining}};
}

Json SampleJson(const monitor::ProbeSample& sample) {
  return {{"time", FormatTime(sample.time)},
          {"result", ResultName(sample.outcome)},
          {"duration_seconds", sample.seconds}};
}

Json MistakeJson(const monitor::Mistake& mistake) {
  return {{"name", mistake.name}, {"why", mistake.why}, {"kept", mistake.kept}};
}

}  // namespace

absl::StatusOr<std::string> TargetPageJson(const StatusSources& sources, const TargetPage& page,
                                           const TargetQuery& query,
                                           std::span<const monitor::SkippedTarget> skipped,
                                           std::span<const monitor::Mistake> mistakes,
                                           WallTime now) {
  Json targets = Json::array();
  for (const slo::ListedHistory& listed : page.targets) {
    const slo::Reach reach = {.verdicts = LastDays(query.days, WindowOf(listed).zone, now)};
    const absl::StatusOr<Subject> subject = ReadSubject(sources, listed, reach, now);
    if (!subject.ok()) return subject.status();
    targets.push_back(SummaryJson(*subject, query.days, now));
  }
  Json states;
  for (size_t state = 0; state < page.states.size(); ++state) {
    states[std::string(kTargetStateNames[state])] = page.states[state];
  }
  return Serialise({{"now", FormatTime(now)},
                    {"version", Version()},
                    {"tracked", page.tracked},
                    {"states", std::move(states)},
                    {"total", page.total},
                    {"offset", query.offset},
                    {"limit", query.limit},
                    {"targets", std::move(targets)},
                    {"mistakes", ArrayOf(mistakes, MistakeJson)},
                    {"skipped", ArrayOf(skipped, [](const monitor::SkippedTarget& target) -> Json {
                       return {{"name", target.name}, {"why", target.why}};
                     })}});
}

absl::StatusOr<std::string> TargetDetailJson(const StatusSources& sources,
                                             const slo::ListedHistory& listed, WallTime now) {
  const slo::Window window = WindowOf(listed);
  const slo::TimeRange so_far = {slo::WindowAt(window, now).from, now + Millis(1)};
  const slo::TimeRange shown = so_far.Joined(LastDays(kDetailDays, window.zone, now));
  const absl::StatusOr<Subject> subject = ReadSubject(
      sources, listed, {shown.RoundedOut(slo::DurationLog::kDay), slo::kAllTime, so_far}, now);
  if (!subject.ok()) return subject.status();
  const auto& [listing, history, condition, recent, stats] = *subject;

  Json json = SummaryJson(*subject, kDetailDays, now);
  for (size_t index = 0; index < condition.status.slos.size(); ++index) {
    json["slos"][index]["burn_down"] =
        ArrayOf(BurnDown(history, condition.status.slos[index], now), BudgetPointJson);
  }
  json["slos"][0]["latency_seconds"] = LatencyJson(history.Latency(so_far));
  const std::vector<slo::Outage> outages = history.Outages(slo::kAllTime, now);
  json["now"] = FormatTime(now);
  json["version"] = Version();
  json["outage_count"] = outages.size();
  json["outages"] =
      ArrayOf(std::span(outages).last(std::min(outages.size(), kListedOutages)), OutageJson);
  json["probes"] = ArrayOf(recent.samples, SampleJson);
  json["failures"] = ArrayOf(recent.failures, FailureJson);
  json["endpoints"] = EndpointsJson(stats.endpoints);
  json["maintenance"] = MaintenanceJson(history, now);
  json["certificate_expiry"] = TimeOrNull(stats.cert_expiry);
  return Serialise(json);
}

}  // namespace sloprobe::exporter
