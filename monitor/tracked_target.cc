#include "monitor/tracked_target.h"

#include <algorithm>
#include <chrono>
#include <span>
#include <utility>

#include "base/log.h"
#include "base/secret.h"
#include "monitor/transition_log.h"

namespace sloprobe::monitor {
namespace {

template <typename T>
void KeepLast(std::vector<T>& items, size_t limit, T item) {
  if (items.size() == limit) items.erase(items.begin());
  items.push_back(std::move(item));
}

const std::string& NameOfStep(const StepStats& step) { return step.last.name; }

// Steps go by their names, so that a reload which adds one keeps the counts of the others.
std::vector<StepStats> StepsOf(const config::Module& module, const std::vector<StepStats>& before) {
  const auto* journey = std::get_if<config::JourneyProbe>(&module.probe);
  if (journey == nullptr) return {};
  std::vector<StepStats> steps;
  steps.reserve(journey->steps.size());
  for (const config::JourneyStep& step : journey->steps) {
    const auto known = std::ranges::find(before, step.name, NameOfStep);
    steps.push_back(known == before.end() ? StepStats{{step.name}} : *known);
    steps.back().last.always = step.always;
  }
  return steps;
}

void CountSteps(const prober::ProbeResult& probe, std::vector<StepStats>& steps) {
  const auto* journey = std::get_if<prober::JourneyDetails>(&probe.details);
  if (journey == nullptr) return;
  for (const prober::StepResult& result : journey->steps) {
    const auto step = std::ranges::find(steps, result.name, NameOfStep);
    if (step == steps.end()) continue;
    step->last = result;
    if (result.outcome == prober::Outcome::kFailure) ++step->failures;
    if (result.outcome != prober::Outcome::kSuccess) continue;
    ++step->passes;
    step->passing_time += result.duration;
  }
}

void CountVerdict(const prober::ProbeResult& probe, ProbeStats& stats) {
  ++(probe.success() ? stats.successes : stats.failures[static_cast<size_t>(probe.reason)]);
  stats.phases = probe.phases;
  // An outage that ends before the handshake must not silence the warning of an expiry.
  if (probe.success() || probe.soonest_cert_expiry) {
    stats.cert_expiry = probe.soonest_cert_expiry;
    stats.cert_renewal_due = probe.cert_renewal_due;
  }
  if (probe.reason == FailureReason::kNoEndpoints && !probe.success()) return;

  const std::vector<double>& bounds = *stats.duration_bounds;
  const auto bucket = std::ranges::lower_bound(bounds, ToSeconds(probe.charged()));
  ++stats.duration_counts[bucket - bounds.begin()];
  stats.duration_sum += probe.charged();
}

slo::Listing ListingOf(const config::Target& target) {
  return {.name = target.name,
          .labels = target.labels,
          .source = std::string(Name(target.source)),
          .url = RedactUrl(target.url.Reveal()),
          .module = target.module->name,
          .runbook = target.runbook,
          // An adopted target's series are in its /probe replies.
          .in_metrics = target.source != config::TargetSource::kAdopted,
          .has_parents = target.dependency != nullptr};
}

void LogProbe(const std::string& name, const slo::Transitions& changes,
              const prober::ProbeResult& probe) {
  if (changes.up == std::nullopt && changes.alerts.empty()) return;
  LogTransitions(name, changes, Name(probe.reason),
                 probe.success()
                     ? "took " + FormatDuration(std::chrono::ceil<Millis>(probe.charged()))
                     : probe.error);
}

}  // namespace

slo::Observation ObservationOf(const prober::ProbeResult& probe, WallTime slot, Millis interval) {
  return {slot,         interval,    probe.success(), probe.duration,
          probe.reason, probe.error, probe.own_time};
}

TrackedTarget::TrackedTarget(std::string name, slo::SeriesRegistry& registry)
    : name_(std::move(name)), registry_(registry), history_(registry.Open(name_)) {}

void TrackedTarget::Configure(std::shared_ptr<const config::Target> target,
                              const TrackingSettings& settings, WallTime now) {
  slo::Rules rules = target->rules();
  rules.maintenance = settings.maintenance;
  registry_.Configure(history_, std::move(rules), now);
  history_->Lock()->AnnounceMaintenance(target->cluster().maintenance_until, now);

  const auto state = state_.Lock();
  ProbeStats& stats = state->stats;
  if (!stats.duration_bounds || *stats.duration_bounds != *settings.duration_bounds) {
    stats.duration_counts.assign(settings.duration_bounds->size() + 1, 0);
    stats.duration_sum = {};
  }
  stats.duration_bounds = settings.duration_bounds;
  stats.steps = StepsOf(*target->module, stats.steps);
  if (state->target && state->target->url != target->url) {
    stats.cert_expiry = stats.cert_renewal_due = std::nullopt;
  }
  state->listing = std::make_shared<const slo::Listing>(ListingOf(*target));
  state->target = std::move(target);
}

RoundRequest TrackedTarget::NextRound(prober::Lane lane) const {
  RoundRequest round = {.lane = lane};
  {
    const auto state = state_.Lock();
    round.target = state->target;
    round.memory.has_passed = state->stats.successes > 0;
  }
  if (round.target->cluster_terms) {
    const auto history = history_->Lock();
    round.memory.has_passed |= history->has_passed();
    round.memory.last_judged = history->last_judged();
    round.memory.idle_until = history->idle_until();
    round.memory.lease = history->lease();
    round.memory.down = history->has_open_outage();
  }
  return round;
}

void TrackedTarget::RecordInHistory(WallTime slot, Millis interval, const RoundResult& round) {
  if (round.idle) {
    history_->Lock()->RecordIdle(slot, interval, *round.idle);
  } else if (round.probe.judged()) {
    const slo::Transitions changes =
        history_->Lock()->Record(ObservationOf(round.probe, slot, interval));
    LogProbe(name_, changes, round.probe);
  } else {
    history_->Lock()->LeaveIdle();
  }
  if (round.pods && !round.idle) {
    const bool found = round.leader && target()->cluster().finds_lease;
    history_->Lock()->RememberLease(found ? round.leader->lease.ToString() : "");
  }
}

void TrackedTarget::Record(WallTime slot, Millis interval, RoundResult round) {
  RecordInHistory(slot, interval, round);

  const prober::ProbeResult& probe = round.probe;
  const auto state = state_.Lock();
  state->stats.pods = probe.judged() || round.idle ? round.pods : std::nullopt;
  state->stats.leader =
      round.leader ? std::make_shared<const Leadership>(*std::move(round.leader)) : nullptr;
  if (round.idle) {
    state->stats.endpoints.clear();
    return;
  }
  CountSteps(probe, state->stats.steps);
  auto& [samples, failures] = state->recent;
  if (probe.judged()) {
    CountVerdict(probe, state->stats);
    state->stats.endpoints = std::move(round.endpoints);
  } else {
    ++state->stats.unknowns;
    // A lack of CPU or slots strikes all targets alike, and has one line for them all.
    const bool shared =
        probe.shortage == prober::Shortage::kCpu || probe.outcome == prober::Outcome::kOverloaded;
    if (!shared && (samples.empty() || samples.back().outcome != probe.outcome)) {
      Log(LogLevel::kWarn, "target cannot be judged", {{"target", name_}, {"error", probe.error}});
    }
  }
  KeepLast(samples, RecentProbes::kSamples,
           {slot, static_cast<float>(ToSeconds(probe.charged())), probe.outcome});
  if (!probe.success()) {
    KeepLast(failures, RecentProbes::kFailures, {slot, probe.outcome, probe.reason, probe.error});
  }
}

void TrackedTarget::RecordMissed(uint64_t slots) { state_.Lock()->stats.unknowns += slots; }

std::shared_ptr<const config::Target> TrackedTarget::target() const {
  return state_.Lock()->target;
}

RecentProbes TrackedTarget::Recent() const { return state_.Lock()->recent; }

std::optional<slo::Percentiles> TrackedTarget::RecentLatency(WallTime now) const {
  std::array<float, RecentProbes::kSamples> seconds;
  size_t count = 0;
  {
    const auto state = state_.Lock();
    const WallTime oldest =
        now - std::max<Millis>(3 * state->target->interval, std::chrono::minutes(5));
    for (const ProbeSample& sample : state->recent.samples) {
      if (sample.outcome == prober::Outcome::kSuccess && sample.time >= oldest) {
        seconds[count++] = sample.seconds;
      }
    }
  }
  if (count == 0) return std::nullopt;
  std::ranges::sort(std::span(seconds).first(count));
  const auto at = [&](size_t percent) -> Duration {
    const std::chrono::duration<double> value(seconds[(count * percent + 99) / 100 - 1]);
    return std::chrono::round<std::chrono::microseconds>(value);
  };
  return slo::Percentiles{at(50), at(95), at(99)};
}

}  // namespace sloprobe::monitor
