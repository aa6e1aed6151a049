#include "exporter/status/target_json.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "exporter/status/condition.h"
#include "exporter/status/relations_json.h"
#include "exporter/status/round_json.h"
#include "slo/attainment.h"
#include "slo/calendar.h"
#include "slo/figure_text.h"
#include "slo/timeline.h"

namespace sloprobe::exporter {
namespace {

std::optional<WallTime> FiringSince(const slo::History& history, slo::Indicator indicator,
                                    slo::Severity severity, WallTime now) {
  const auto alerts = history.Alerts(indicator, slo::Instant(now), now);
  if (!alerts) return std::nullopt;
  for (const slo::AlertSpan& alert : *alerts) {
    if (alert.severity == severity && !alert.end) return alert.start;
  }
  return std::nullopt;
}

// An alert fires for failures that came before it, so its cost starts a window earlier.
Json AlertCostJson(const slo::History& history, slo::Indicator indicator, slo::Severity severity,
                   WallTime fired, WallTime now) {
  Millis lead = Millis::max();
  for (const slo::Tier& tier : history.rules().policy->alerts.tiers) {
    if (tier.severity == severity) lead = std::min(lead, tier.long_window);
  }
  const slo::TimeRange range = {fired - lead, now + Millis(1)};
  const std::vector<slo::TimeRange> excluded = history.Excluded(range);
  const slo::LedgerView verdicts = history.View(indicator, excluded);
  const slo::Amount bad = verdicts.Weigh(range).bad;
  if (bad == slo::Amount()) return {};
  const auto lengths = std::views::iota(int64_t{0}, range.length().count());
  const Millis clean(*std::ranges::partition_point(lengths, [&](int64_t length) {
    return verdicts.Weigh({range.from, range.from + Millis(length + 1)}).bad == slo::Amount();
  }));
  const slo::Counting counting = history.rules().policy->counting;
  return {{"since", FormatTime(range.from + clean)},
          {"bad_seconds", OrNull(SecondsOf(bad, counting))},
          {"bad_events", OrNull(EventsOf(bad, counting))}};
}

void AddSeconds(const slo::Tally& tally, slo::Counting counting, Json& json) {
  json["good_seconds"] = OrNull(SecondsOf(tally.good, counting));
  json["bad_seconds"] = OrNull(SecondsOf(tally.bad, counting));
  json["excluded_seconds"] = ToSeconds(tally.excluded);
}

void AddEvents(const slo::Tally& tally, slo::Counting counting, Json& json) {
  json["good_events"] = OrNull(EventsOf(tally.good, counting));
  json["bad_events"] = OrNull(EventsOf(tally.bad, counting));
}

Json RequestsJson(const slo::RequestReading& reading, slo::Counting counting) {
  const std::optional<slo::ReadProblem>& problem = reading.problem;
  return {{"name", reading.request_slo},
          {"total", TextOrNull(reading.total)},
          {"bad", TextOrNull(reading.bad)},
          {"good", TextOrNull(reading.good)},
          {"estimated", IsEstimated(counting)},
          {"ratio_only", counting == slo::Counting::kRatio},
          {"filled", reading.filled},
          {"problem",
           problem ? Json{{"reason", Name(problem->reason)}, {"error", problem->error}} : Json()}};
}

Json SloJson(const Subject& subject, const slo::Figures& figures, slo::Severity dated,
             WallTime now) {
  const slo::History& history = subject.history;
  const slo::Policy& policy = *history.rules().policy;
  const std::optional<slo::Severity> alert = subject.glance.alerts[figures.indicator];
  const std::optional<WallTime> since =
      alert && alert <= dated ? FiringSince(history, figures.indicator, *alert, now) : std::nullopt;
  Json json;
  json["slo"] = Name(figures.indicator);
  json["objective"] = figures.objective.ratio();
  json["window"] = slo::WindowName(policy.window);
  json["window_seconds"] = ToSeconds(figures.window);
  json["window_start"] = FormatTime(slo::Period::Of(policy.window, now).so_far.from);
  json["availability"] = OrNull(figures.availability);
  json["met"] = OrNull(figures.met);
  json["coverage"] = figures.coverage;
  AddSeconds(figures.tally, figures.counting, json);
  AddEvents(figures.tally, figures.counting, json);
  json["estimated"] = IsEstimated(figures.counting);
  json["dependency_seconds"] =
      ToSeconds(history.BlockedTime(figures.indicator, slo::Period::Of(policy.window, now).so_far));
  json["budget_seconds"] = OrNull(BudgetInSeconds(figures, figures.counting));
  json["budget_events"] = OrNull(BudgetInEvents(figures, figures.counting));
  json["budget_remaining"] = figures.budget_remaining;
  json["alert"] = alert ? Json(Name(*alert)) : Json();
  json["alert_since"] = TimeOrNull(since);
  json["alert_cost"] =
      since ? AlertCostJson(history, figures.indicator, *alert, *since, now) : Json();
  json["burn_rates"] = ArrayOf(figures.burn_rates, [](const slo::BurnRate& burn) {
    Json rate;
    rate["window"] = FormatDuration(burn.window);
    rate["rate"] = OrNull(burn.rate);
    return rate;
  });
  if (figures.indicator == slo::Indicator::kLatency) {
    json["threshold_seconds"] = ToSeconds(policy.latency->threshold);
  }
  return json;
}

Json DaysJson(const slo::History& history, size_t count, WallTime now) {
  const slo::Policy& policy = *history.rules().policy;
  const slo::TimeRange range = slo::LastDays(count, policy.window.zone, now);
  const std::vector<slo::DayTally> days =
      DailyHistory(history, MainIndicator(policy), range, policy.window.zone);
  std::vector<slo::DayTally> latency;
  if (policy.latency) {
    latency = DailyHistory(history, slo::Indicator::kLatency, range, policy.window.zone);
  }

  Json list = Json::array();
  for (size_t index = 0; index < days.size(); ++index) {
    const slo::Tally& tally = days[index].tally;
    Json& day = list.emplace_back();
    day["date"] = absl::FormatCivilTime(days[index].day);
    day["met"] = OrNull(slo::Met(tally.weights(), policy.objective));
    AddSeconds(tally, policy.counting, day);
    day["unknown_seconds"] = ToSeconds(tally.unknown);
    if (history.rules().counts_requests()) {
      AddEvents(tally, policy.counting, day);
      day["availability"] = OrNull(Availability(tally.weights()));
    }
    if (!policy.latency) continue;
    const std::optional<bool> in_time =
        slo::Met(latency[index].tally.weights(), policy.latency->objective);
    day["latency_met"] = OrNull(in_time);
    day["slow_seconds"] =
        in_time ? Json(ToSeconds(SlowTime(history, days[index], latency[index]))) : Json();
  }
  return list;
}

Json StreakJson(const Subject& subject) {
  const slo::UpState& state = subject.history.up_state();
  const slo::Policy& policy = *subject.history.rules().policy;
  if (state.streak == 0 || !subject.glance.fresh) return {};
  return {{"result", state.streak_good ? "success" : "failure"},
          {"count", state.streak},
          {"threshold", state.streak_good ? policy.success_threshold : policy.failure_threshold}};
}

}  // namespace

absl::StatusOr<Subject> Subject::Read(const StatusSources& sources,
                                      const slo::ListedHistory& listed, const slo::Reach& reach,
                                      WallTime now) {
  // No store has a composite: all of its past that can be shown is in memory.
  absl::StatusOr<slo::History> history = listed.listing->is_composite()
                                             ? listed.history->Copy()
                                             : sources.registry.Read(listed.listing->name, reach);
  if (!history.ok()) return history.status();
  Subject subject = {*listed.listing, *std::move(history)};
  {
    const auto live = listed.history->Lock();
    subject.glance = live->TakeGlance(now);
    subject.status = live->Read(now);
  }
  if (const auto probed = sources.find_probed(listed.listing->name)) {
    subject.recent = probed->Recent();
    subject.stats = probed->Stats();
  }
  return subject;
}

slo::TimeRange SummaryRange(const slo::History& live, size_t days, WallTime now) {
  const slo::Window& window = live.rules().policy->window;
  slo::TimeRange range =
      slo::Period::Of(window, now).so_far.Joined(slo::LastDays(days, window.zone, now));
  range.from = std::min(range.from, now - slo::NominalLength(window) + Millis(1));
  if (live.has_open_outage())
    range.from = std::min(range.from, live.up_state().latest_outage->start);
  return range;
}

Json SummaryJson(const Subject& subject, size_t days, slo::Severity dated, WallTime now) {
  const auto& [listing, history, glance, status, recent, stats] = subject;
  const slo::Extent& extent = history.extent();
  const std::optional<slo::Outage> outage = history.LatestOutage(now);
  Json json;
  json["name"] = listing.name;
  json["url"] = listing.url;
  json["module"] = listing.module;
  json["source"] = listing.source;
  json["labels"] = listing.labels;
  json["runbook"] = TextOrNull(listing.runbook);
  json["interval_seconds"] = ToSeconds(history.rules().interval);
  json["timezone"] = history.rules().policy->window.zone.name();
  json["state"] = Name(StateOf(glance));
  json["streak"] = StreakJson(subject);
  json["cause"] = TextOrNull(status.cause);
  json["first_verdict"] = extent.empty() ? Json() : Json(FormatTime(extent.first));
  json["last_verdict"] = extent.empty() ? Json() : Json(FormatTime(extent.last.from));
  json["pods"] = PodsJson(stats.pods);
  json["leader"] = LeaderJson(stats.leader.get());
  json["last_outage"] = outage ? OutageJson(history, *outage) : Json();
  json["last_failure"] = recent.failures.empty() ? Json() : FailureJson(recent.failures.back());
  AddRelations(history, glance, json);
  json["requests"] =
      status.reading ? RequestsJson(*status.reading, status.policy->counting) : Json();
  json["slos"] = Json::array();
  // A reload between the two readings may have taken an SLO away.
  for (const slo::Figures& figures : status.slos) {
    if (ObjectiveOf(*history.rules().policy, figures.indicator)) {
      json["slos"].push_back(SloJson(subject, figures, dated, now));
    }
  }
  json["days"] = DaysJson(history, days, now);
  return json;
}

Json OutageJson(const slo::History& history, const slo::Outage& outage) {
  Json json = {{"start", FormatTime(outage.start)},
               {"end", TimeOrNull(outage.end)},
               {"end_seen", outage.end_seen},
               {"reason", outage.reason ? Json(Name(*outage.reason)) : Json()},
               {"error", TextOrNull(outage.error())},
               {"members", history.members().FailedIn(outage.range())},
               {"blocked_by", ArrayOf(history.ParentsBehind(outage.range()), ParentCostJson)},
               {"bad_seconds", nullptr},
               {"excused_seconds", nullptr}};
  constexpr slo::Indicator kAvailability = slo::Indicator::kAvailability;
  if (outage.start < history.Known(kAvailability).from) return json;
  const slo::TimeRange probed = outage.range().Within(history.extent(kAvailability).range());
  const slo::Tally tally = history.Count(kAvailability, probed);
  json["bad_seconds"] = ToSeconds(tally.bad.time());
  json["excused_seconds"] = ToSeconds(tally.excluded);
  return json;
}

Json FailureJson(const monitor::FailedProbe& probe) {
  const bool judged = probe.outcome == prober::Outcome::kFailure;
  return {{"time", FormatTime(probe.time)},
          {"result", ResultName(probe.outcome)},
          {"reason", judged ? Json(Name(probe.reason)) : Json()},
          {"error", probe.error}};
}

Json MistakeJson(const monitor::Mistake& mistake) {
  return {{"name", mistake.name}, {"why", mistake.why}, {"kept", mistake.kept}};
}

}  // namespace sloprobe::exporter
