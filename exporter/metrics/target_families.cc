#include "exporter/metrics/target_families.h"

#include <array>
#include <numeric>
#include <optional>
#include <string>

#include "base/run_id.h"
#include "slo/figure_text.h"

namespace sloprobe::exporter {
namespace {

using slo::Figures;

void WriteInfo(const ListedSnapshot& snapshot, SampleWriter& samples) {
  const slo::Listing& listing = *snapshot.listing;
  samples.Add(1, {{"url", listing.url},
                  {"module", listing.module},
                  {"source", listing.source},
                  {"runbook", listing.runbook}});
}

// A label that came twice would spoil the whole scrape.
void WriteProcess(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (snapshot.listing->labels.contains(kProcessLabel)) return;
  samples.Add(1, {{kProcessLabel, RunId()}});
}

void WriteCause(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (!snapshot.status.cause.empty()) samples.Add(1, {{"reason", snapshot.status.cause}});
}

void WriteExcluded(const ListedSnapshot& snapshot, SampleWriter& samples) {
  samples.Add(snapshot.status.excluded ? 1 : 0);
}

template <std::optional<bool> slo::SloStatus::* Fact>
void WriteFact(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const std::optional<bool> fact = snapshot.status.*Fact) samples.Add(*fact ? 1 : 0);
}

void WriteMembers(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const auto& [member, up] : snapshot.status.members_up)
    samples.Add(up ? 1 : 0, {{"member", member}});
}

void WriteCompositeInterval(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const auto interval = snapshot.status.composite_interval) samples.Add(ToSeconds(*interval));
}

void WriteProbes(const ListedSnapshot& snapshot, SampleWriter& samples) {
  const monitor::ProbeStats& stats = *snapshot.stats;
  const uint64_t failures = std::reduce(stats.failures.begin(), stats.failures.end());
  samples.Add(static_cast<double>(stats.successes), {{"result", "success"}});
  samples.Add(static_cast<double>(failures), {{"result", "failure"}});
  samples.Add(static_cast<double>(stats.unknowns), {{"result", "unknown"}});
}

void WriteFailures(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (size_t reason = 0; reason < kFailureReasonNames.size(); ++reason) {
    if (const uint64_t count = snapshot.stats->failures[reason]) {
      samples.Add(static_cast<double>(count), {{"reason", kFailureReasonNames[reason]}});
    }
  }
}

void WriteDurations(const ListedSnapshot& snapshot, SampleWriter& samples) {
  const monitor::ProbeStats& stats = *snapshot.stats;
  const std::vector<double>& bounds = *stats.duration_bounds;
  double count = 0;
  for (size_t bucket = 0; bucket <= bounds.size(); ++bucket) {
    std::string bound = bucket == bounds.size() ? "+Inf" : "";
    if (bound.empty()) AppendNumber(bounds[bucket], bound);
    count += static_cast<double>(stats.duration_counts[bucket]);
    samples.AddPart("_bucket", count, {{"le", bound}});
  }
  samples.AddPart("_sum", ToSeconds(stats.duration_sum));
  samples.AddPart("_count", count);
}

template <Duration slo::Percentiles::* Percentile>
void WriteRecentLatency(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const auto& latency = snapshot.recent_latency) samples.Add(ToSeconds((*latency).*Percentile));
}

void WritePhases(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (size_t phase = 0; phase < prober::kPhaseNames.size(); ++phase) {
    if (const auto time = snapshot.stats->phases[static_cast<prober::Phase>(phase)]) {
      samples.Add(ToSeconds(*time), {{"phase", prober::kPhaseNames[phase]}});
    }
  }
}

void WriteStepDurations(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const monitor::StepStats& step : snapshot.stats->steps) {
    if (step.last.outcome) samples.Add(ToSeconds(step.last.duration), {{"step", step.last.name}});
  }
}

void WriteStepFailures(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const monitor::StepStats& step : snapshot.stats->steps) {
    samples.Add(static_cast<double>(step.failures), {{"step", step.last.name}});
  }
}

void WriteCertExpiry(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const auto expiry = snapshot.stats->cert_expiry) samples.Add(ToUnixSeconds(*expiry));
}

void WriteCertRenewal(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const auto due = snapshot.stats->cert_renewal_due) samples.Add(ToUnixSeconds(*due));
}

void WriteEndpoints(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const monitor::EndpointStatus& endpoint : snapshot.stats->endpoints) {
    samples.Add(endpoint.up ? 1 : 0, {{"address", endpoint.address}, {"pod", endpoint.pod}});
  }
}

template <int monitor::PodCounts::* Count>
void WritePods(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const auto& pods = snapshot.stats->pods) samples.Add((*pods).*Count);
}

bool HasLeaderState(const ListedSnapshot& snapshot, monitor::Leadership::State state) {
  return snapshot.stats->leader && snapshot.stats->leader->state == state;
}

void WriteLeaderUp(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (HasLeaderState(snapshot, monitor::Leadership::State::kLeading)) samples.Add(1);
  if (HasLeaderState(snapshot, monitor::Leadership::State::kLost)) samples.Add(0);
}

void WriteLeaderInfo(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (HasLeaderState(snapshot, monitor::Leadership::State::kLeading)) {
    samples.Add(1, {{"pod", snapshot.stats->leader->pod}});
  }
}

void WriteLeaderChange(const ListedSnapshot& snapshot, SampleWriter& samples) {
  const auto& leader = snapshot.stats->leader;
  if (leader && leader->since) samples.Add(ToUnixSeconds(*leader->since));
}

// One sample for each SLO that has the figure.
template <std::optional<double> (*Figure)(const Figures&)>
void WriteFigure(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const Figures& slo : snapshot.status.slos) {
    if (const auto value = Figure(slo)) samples.Add(*value, {{"slo", Name(slo.indicator)}});
  }
}

std::optional<double> ObjectiveRatioOf(const Figures& slo) { return slo.objective.ratio(); }
std::optional<double> WindowOf(const Figures& slo) { return ToSeconds(slo.window); }
std::optional<double> AvailabilityOf(const Figures& slo) { return slo.availability; }
std::optional<double> CoverageOf(const Figures& slo) { return slo.coverage; }
std::optional<double> BudgetOf(const Figures& slo) { return BudgetInSeconds(slo, slo.counting); }
std::optional<double> BudgetLeftOf(const Figures& slo) { return slo.budget_remaining; }

void WriteWindowInfo(const ListedSnapshot& snapshot, SampleWriter& samples) {
  const std::string window = slo::WindowAndZone(snapshot.status.policy->window);
  for (const Figures& slo : snapshot.status.slos) {
    samples.Add(1, {{"slo", Name(slo.indicator)}, {"window", window}});
  }
}

void WriteThreshold(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (const auto& latency = snapshot.status.policy->latency) {
    samples.Add(ToSeconds(latency->threshold), {{"slo", Name(slo::Indicator::kLatency)}});
  }
}

void WriteBurnRates(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const Figures& slo : snapshot.status.slos) {
    for (const auto& [window, rate] : slo.burn_rates) {
      if (rate)
        samples.Add(*rate, {{"slo", Name(slo.indicator)}, {"window", FormatDuration(window)}});
    }
  }
}

void WriteAlerts(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const Figures& slo : snapshot.status.slos) {
    for (const slo::Severity severity : {slo::Severity::kPage, slo::Severity::kTicket}) {
      samples.Add(slo.alert[static_cast<size_t>(severity)] ? 1 : 0,
                  {{"slo", Name(slo.indicator)}, {"severity", Name(severity)}});
    }
  }
}

void AddVerdicts(const Figures& slo, std::optional<double> good, std::optional<double> bad,
                 SampleWriter& samples) {
  if (good) samples.Add(*good, {{"slo", Name(slo.indicator)}, {"verdict", "good"}});
  if (bad) samples.Add(*bad, {{"slo", Name(slo.indicator)}, {"verdict", "bad"}});
}

void WriteTimes(const ListedSnapshot& snapshot, SampleWriter& samples) {
  for (const Figures& slo : snapshot.status.slos)
    AddVerdicts(slo, SecondsOf(slo.good_total, slo.counting),
                SecondsOf(slo.bad_total, slo.counting), samples);
}

// These write nothing but for an SLO on requests.
template <void (*Write)(const Figures&, const slo::RequestReading&, SampleWriter&)>
void WriteOfRequests(const ListedSnapshot& snapshot, SampleWriter& samples) {
  if (snapshot.status.reading)
    Write(snapshot.status.slos.front(), *snapshot.status.reading, samples);
}

void EventTotals(const Figures& slo, const slo::RequestReading& /*reading*/,
                 SampleWriter& samples) {
  AddVerdicts(slo, slo.good_total.events(), slo.bad_total.events(), samples);
}

void WindowEvents(const Figures& slo, const slo::RequestReading& /*reading*/,
                  SampleWriter& samples) {
  AddVerdicts(slo, EventsOf(slo.tally.good, slo.counting), EventsOf(slo.tally.bad, slo.counting),
              samples);
}

void WhetherEstimated(const Figures& slo, const slo::RequestReading& /*reading*/,
                      SampleWriter& samples) {
  samples.Add(IsEstimated(slo.counting) ? 1 : 0, {{"slo", Name(slo.indicator)}});
}

void ShareFilled(const Figures& slo, const slo::RequestReading& reading, SampleWriter& samples) {
  samples.Add(reading.filled, {{"slo", Name(slo.indicator)}});
}

void ProblemOfReading(const Figures& slo, const slo::RequestReading& reading,
                      SampleWriter& samples) {
  if (!reading.problem) return;
  samples.Add(1, {{"slo", Name(slo.indicator)},
                  {"request_slo", reading.request_slo},
                  {"reason", Name(reading.problem->reason)}});
}

constexpr MetricGroup kSlo = MetricGroup::kSlo;
constexpr MetricGroup kProbe = MetricGroup::kProbe;

constexpr auto kTargetFamilies = std::to_array<TargetFamily>({
    {"sloprobe_target_info", "gauge", kSlo, "What is probed and how. Always 1.", WriteInfo},
    {"sloprobe_target_process_info", "gauge", kSlo, "The process that probes it. Always 1.",
     WriteProcess},
    {"sloprobe_target_cause_info", "gauge", kSlo, "Why it is down or has an alert. Always 1.",
     WriteCause},
    {"sloprobe_target_up", "gauge", kSlo,
     "Whether the target is up, after its failure and success thresholds.",
     WriteFact<&slo::SloStatus::up>},
    {"sloprobe_target_excluded", "gauge", kSlo,
     "Whether the target is in maintenance, in its startup grace, or scaled to zero.",
     WriteExcluded},
    {"sloprobe_target_blocked", "gauge", kSlo, "Whether a target that it depends on blocks it now.",
     WriteFact<&slo::SloStatus::blocked>},
    {"sloprobe_target_down_by_itself", "gauge", kSlo,
     "While a target with parents is down: whether its failures outside blocked time are enough.",
     WriteFact<&slo::SloStatus::down_by_itself>},
    {"sloprobe_member_up", "gauge", kSlo,
     "Whether this member was good at the composite's last stamp.", WriteMembers},
    {"sloprobe_composite_interval_seconds", "gauge", kSlo, "How often the composite is judged.",
     WriteCompositeInterval},
    {"sloprobe_probes_total", "counter", kProbe,
     "Scheduled probes. An unknown one is sloprobe's fault, not the target's.", WriteProbes},
    {"sloprobe_probe_failures_total", "counter", kProbe, "Failed probes by reason.", WriteFailures},
    {"sloprobe_probe_duration_seconds", "histogram", kProbe,
     "How long probes took to succeed or fail.", WriteDurations},
    {"sloprobe_probe_latency_p50_seconds", "gauge", kProbe,
     "The median of the successful probes of the last minutes.",
     WriteRecentLatency<&slo::Percentiles::p50>},
    {"sloprobe_probe_latency_p95_seconds", "gauge", kProbe,
     "The 95th percentile of the successful probes of the last minutes.",
     WriteRecentLatency<&slo::Percentiles::p95>},
    {"sloprobe_probe_latency_p99_seconds", "gauge", kProbe,
     "The 99th percentile of the successful probes of the last minutes.",
     WriteRecentLatency<&slo::Percentiles::p99>},
    {"sloprobe_probe_phase_seconds", "gauge", kProbe, "The phases that the last probe finished.",
     WritePhases},
    {"sloprobe_step_duration_seconds", "gauge", kProbe,
     "How long each step of a journey took, if the last run came to it.", WriteStepDurations},
    {"sloprobe_step_failures_total", "counter", kProbe, "Failures of each step of a journey.",
     WriteStepFailures},
    {"sloprobe_tls_cert_expiry_timestamp_seconds", "gauge", kProbe,
     "The soonest expiry among the certificates of all hops.", WriteCertExpiry},
    {"sloprobe_tls_cert_renewal_due_timestamp_seconds", "gauge", kProbe,
     "When the short-lived certificate of a webhook should have been replaced.", WriteCertRenewal},
    {"sloprobe_endpoint_up", "gauge", kProbe,
     "Whether the last probe of this pod or address succeeded.", WriteEndpoints},
    {"sloprobe_pods_wanted", "gauge", kProbe, "The replicas that the workload asks for.",
     WritePods<&monitor::PodCounts::wanted>},
    {"sloprobe_pods_passing", "gauge", kProbe, "Its pods that are ready and passed their probes.",
     WritePods<&monitor::PodCounts::passing>},
    {"sloprobe_pods_needed", "gauge", kProbe, "How many had to pass.",
     WritePods<&monitor::PodCounts::needed>},
    {"sloprobe_leader_up", "gauge", kProbe, "Whether the target's Lease is being renewed.",
     WriteLeaderUp},
    {"sloprobe_leader_info", "gauge", kProbe, "The pod that leads. Always 1.", WriteLeaderInfo},
    {"sloprobe_leader_changed_timestamp_seconds", "gauge", kProbe,
     "When the holder of the Lease last changed.", WriteLeaderChange},
    {"sloprobe_slo_objective_ratio", "gauge", kSlo, "The objective.",
     WriteFigure<ObjectiveRatioOf>},
    {"sloprobe_slo_window_seconds", "gauge", kSlo, "The length of the SLO window.",
     WriteFigure<WindowOf>},
    {"sloprobe_slo_window_info", "gauge", kSlo, "The SLO window by name, with its zone. Always 1.",
     WriteWindowInfo},
    {"sloprobe_slo_threshold_seconds", "gauge", kSlo, "The longest that a good probe may take.",
     WriteThreshold},
    {"sloprobe_slo_availability_ratio", "gauge", kSlo,
     "The good share of the time, or of the requests, in the SLO window.",
     WriteFigure<AvailabilityOf>},
    {"sloprobe_slo_coverage_ratio", "gauge", kSlo,
     "The share of the SLO window so far that is not unknown.", WriteFigure<CoverageOf>},
    {"sloprobe_slo_error_budget_seconds", "gauge", kSlo,
     "The bad time that the objective allows in a whole window.", WriteFigure<BudgetOf>},
    {"sloprobe_slo_error_budget_remaining_ratio", "gauge", kSlo,
     "The share of the error budget that is left. Negative once overspent.",
     WriteFigure<BudgetLeftOf>},
    {"sloprobe_slo_burn_rate", "gauge", kSlo,
     "How fast the budget is being spent. At 1 it lasts exactly one SLO window.", WriteBurnRates},
    {"sloprobe_slo_alert", "gauge", kSlo, "Whether the burn-rate alert fires.", WriteAlerts},
    {"sloprobe_slo_time_seconds_total", "counter", kSlo,
     "Time judged since sloprobe started. Each probe weighs its interval.", WriteTimes},
    {"sloprobe_slo_events_total", "counter", kSlo,
     "Requests counted since sloprobe started, without the past that it filled.",
     WriteOfRequests<EventTotals>},
    {"sloprobe_slo_window_events", "gauge", kSlo, "The requests in the SLO window.",
     WriteOfRequests<WindowEvents>},
    {"sloprobe_slo_estimated", "gauge", kSlo,
     "Whether the requests are estimated, and not counted exactly.",
     WriteOfRequests<WhetherEstimated>},
    {"sloprobe_slo_fill_ratio", "gauge", kSlo,
     "The share of the SLO window that Prometheus has been asked for.",
     WriteOfRequests<ShareFilled>},
    {"sloprobe_slo_read_problem", "gauge", kSlo,
     "Why the newest requests could not be counted. Always 1.", WriteOfRequests<ProblemOfReading>},
});

}  // namespace

ListedSnapshot ListedSnapshot::Of(const slo::ListedHistory& listed,
                                  const monitor::TrackedTarget* probed, WallTime now) {
  ListedSnapshot snapshot = {listed.listing, listed.history->Lock()->Read(now)};
  if (probed != nullptr) {
    snapshot.stats = probed->Stats();
    snapshot.recent_latency = probed->RecentLatency(now);
  }
  return snapshot;
}

std::span<const TargetFamily> TargetFamilies() { return kTargetFamilies; }

}  // namespace sloprobe::exporter
