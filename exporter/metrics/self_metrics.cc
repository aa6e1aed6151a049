#include "exporter/metrics/self_metrics.h"

#include <fmt/format.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>
#include <set>
#include <utility>
#include <vector>

#include "base/run_id.h"
#include "base/text.h"
#include "base/version.h"
#include "exporter/metrics/process_usage.h"
#include "exporter/metrics/target_families.h"

namespace sloprobe::exporter {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;

class SelfFamilies {
 public:
  // By Prometheus's convention, a name that ends in "_total" is a counter.
  void Add(std::string name, std::string help, double value,
           std::vector<ClientMetric::Label> labels = {}) {
    if (families_.empty() || families_.back().name != name) {
      const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
      families_.push_back({std::move(name), std::move(help), type, {}});
    }
    ClientMetric& metric = families_.back().metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = value;
  }

  // One series for each of `names`, with the value at the same index.
  template <typename Number, size_t Size>
  void AddEach(const std::string& name, const std::string& help, const std::string& label,
               const std::array<std::string_view, Size>& names,
               const std::array<Number, Size>& values) {
    for (size_t i = 0; i < Size; ++i) {
      Add(name, help, static_cast<double>(values[i]), {{label, std::string(names[i])}});
    }
  }

  void AddLag(const monitor::LagHistogram& lag) {
    ClientMetric metric;
    metric.histogram.sample_sum = ToSeconds(lag.sum);
    for (size_t i = 0; i < lag.counts.size(); ++i) {
      metric.histogram.sample_count += lag.counts[i];
      const double bound = i < monitor::LagHistogram::kBounds.size()
                               ? ToSeconds(monitor::LagHistogram::kBounds[i])
                               : std::numeric_limits<double>::infinity();
      metric.histogram.bucket.push_back({metric.histogram.sample_count, bound});
    }
    families_.push_back({"sloprobe_schedule_lag_seconds",
                         "How late scheduled probes started.",
                         MetricType::Histogram,
                         {metric}});
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void AddConfigFamilies(const monitor::Monitor& monitor, const SelfReadings::Reload& reload,
                       SelfFamilies& families) {
  // 48 bits, which a sample holds exactly.
  families.Add("sloprobe_config_hash", "A hash of the configuration in force.",
               static_cast<double>(monitor.config()->hash >> 16));
  // Alerts written for blackbox_exporter keep working.
  for (const std::string program : {"sloprobe", "blackbox_exporter"}) {
    families.Add(program + "_config_last_reload_successful",
                 "Whether the last load of the configuration succeeded.",
                 reload.error.empty() ? 1 : 0);
    families.Add(program + "_config_last_reload_success_timestamp_seconds",
                 "When a load of the configuration last succeeded.",
                 ToUnixSeconds(reload.last_success));
  }
  families.Add("sloprobe_target_files_invalid",
               "Target files that are invalid now, and keep their last good targets.",
               static_cast<double>(reload.invalid_target_files));
}

void AddProbingFamilies(const monitor::Monitor& monitor, const SelfReadings& readings,
                        SelfFamilies& families) {
  std::array<size_t, config::kTargetSourceNames.size()> targets{};
  for (const auto& tracked : monitor.Targets())
    ++targets[static_cast<size_t>(tracked->target()->source)];
  families.AddEach("sloprobe_targets", "Targets that this process tracks.", "source",
                   config::kTargetSourceNames, targets);
  families.Add("sloprobe_targets_skipped",
               "Targets that asked to be probed and are not. The status API says why.",
               static_cast<double>(monitor.Skipped().size()));
  std::set<std::string> misconfigured;
  for (const monitor::Mistake& mistake : monitor.Mistakes()) misconfigured.insert(mistake.name);
  for (const std::string& name : misconfigured) {
    families.Add("sloprobe_target_misconfigured",
                 "A Kubernetes object with a mistake, which the status API explains. Always 1.", 1,
                 {{"target", name}});
  }
  families.AddLag(monitor.lag());
  families.AddEach(
      "sloprobe_verdicts_lost_total",
      "Probes that were skipped or not fully judged because sloprobe lacked this resource.",
      "resource", prober::kShortageNames, monitor.shortages().lost());
  families.AddEach("sloprobe_probes_in_flight", "Probes under way.", "lane",
                   {"scheduled", "suspect", "on_demand"}, readings.in_flight);
  families.AddEach("sloprobe_on_demand_requests_total", "Probes asked for through /probe.",
                   "outcome", {"success", "failure", "unknown", "overloaded", "denied"},
                   readings.on_demand_requests);
  families.Add("sloprobe_adoptions_refused_total",
               "Requests to /probe whose target could not be adopted, as past the cap.",
               static_cast<double>(monitor.adoptions_refused()));
  families.Add("blackbox_module_unknown_total",
               "Requests to /probe for a module that is not defined.",
               static_cast<double>(readings.unknown_modules));
}

void AddCensusFamilies(const Census& census, uint64_t shard, SelfFamilies& families) {
  Labels own = census.common_labels;
  own[std::string(kProcessLabel)] = RunId();
  own["sloprobe_shard"] = fmt::format("{:08x}", shard >> 32);
  std::vector<ClientMetric::Label> labels;
  for (const auto& [name, value] : own) labels.push_back({name, ToValidUtf8(value)});

  families.Add("sloprobe_process_targets", "Targets with adopted ones, less idle workloads.",
               static_cast<double>(census.active), labels);
  labels.push_back({"reason", ""});
  const auto add_by_reason = [&](const char* name, const char* help, const auto& counts) {
    for (const auto& [reason, count] : counts) {
      labels.back().value = reason;
      families.Add(name, help, static_cast<double>(count), labels);
    }
  };
  add_by_reason("sloprobe_process_targets_down", "Those that are down and not excluded.",
                census.down);
  add_by_reason("sloprobe_process_targets_failing", "Those too whose last probe failed.",
                census.failing);
}

void AddStoreFamilies(const slo::StoreHealth& store, SelfFamilies& families) {
  families.Add("sloprobe_store_healthy", "Whether history is reaching the disk.",
               store.healthy ? 1 : 0);
  families.Add("sloprobe_store_errors_total", "Failures of the store.",
               static_cast<double>(store.errors));
  families.Add("sloprobe_store_size_bytes", "The size of the store's files.",
               static_cast<double>(store.size_bytes));
  if (store.last_write) {
    families.Add("sloprobe_store_last_write_timestamp_seconds",
                 "When the store was last up to date.", ToUnixSeconds(*store.last_write));
  }
}

void AddDiscoveryFamilies(const monitor::DiscoveryHealth& discovery, SelfFamilies& families) {
  families.Add("sloprobe_discovery_healthy", "Whether the Kubernetes API is being followed.",
               discovery.healthy ? 1 : 0);
  families.Add("sloprobe_discovery_errors_total", "Failed requests to the Kubernetes API.",
               static_cast<double>(discovery.errors));
}

void AddRequestFamilies(const monitor::PrometheusHealth& prometheus,
                        const SelfReadings::Reload& reload, SelfFamilies& families) {
  families.AddEach("sloprobe_prometheus_queries_total", "Queries to Prometheus for request SLOs.",
                   "result", {"success", "failure"},
                   std::array{prometheus.answered, prometheus.failed});
  families.Add("sloprobe_slo_files_invalid",
               "SLO files that are invalid now, and keep their last good SLOs.",
               static_cast<double>(reload.invalid_slo_files));
  families.Add("sloprobe_slo_files_skipped_slos", "SLOs in those files that cannot run.",
               static_cast<double>(reload.skipped_slos));
}

void AddFleetFamilies(const FleetReadings& fleet, SelfFamilies& families) {
  families.AddEach("sloprobe_peers", "The other processes at the addresses of `peers`.", "state",
                   {"answering", "missing"}, std::array{fleet.answering, fleet.missing});
  families.Add("sloprobe_fleet_complete", "Whether every shard has a process that answers.",
               fleet.complete ? 1 : 0);
  families.Add("sloprobe_handover_pending",
               "Histories that peers hold for this shard, and it has yet to look at.",
               static_cast<double>(fleet.handover_pending));
  families.Add("sloprobe_handover_histories_total", "Histories that have gained time from peers.",
               static_cast<double>(fleet.handover_taken));
  if (fleet.removable) {
    families.Add("sloprobe_shard_removable",
                 "Whether every shard has taken the history of this retiring one.",
                 *fleet.removable ? 1 : 0);
  }
}

void AddProcessFamilies(const ProcessUsage& usage, SelfFamilies& families) {
  families.Add("process_cpu_seconds_total", "User and system CPU time.", usage.cpu_seconds);
  families.Add("process_resident_memory_bytes", "Resident memory.", usage.resident_bytes);
  families.Add("process_virtual_memory_bytes", "Virtual memory.", usage.virtual_bytes);
  families.Add("process_start_time_seconds", "When the process started.", usage.start_time_seconds);
  families.Add("process_open_fds", "Open file descriptors.", usage.open_descriptors);
  families.Add("process_max_fds", "The limit on open file descriptors.", usage.max_descriptors);
}

}  // namespace

std::string FormatSelfMetrics(const monitor::Monitor& monitor, const SelfReadings& readings,
                              const Census& census) {
  SelfFamilies families;
  for (const std::string program : {"sloprobe", "blackbox_exporter"}) {
    families.Add(program + "_build_info", "sloprobe's version. Always 1.", 1,
                 {{"version", std::string(Version())}});
  }
  families.Add("sloprobe_process_info", "Where alerts link to. Always 1.", 1,
               {{std::string(kProcessLabel), RunId()},
                {"url", ToValidUtf8(readings.page_url)},
                {"grafana_url", ToValidUtf8(readings.grafana_url)}});
  AddCensusFamilies(census, monitor.config()->hash ^ readings.shard_hash, families);
  families.Add("sloprobe_shard_index", "Which shard this is, from 0.",
               static_cast<double>(readings.shard.index));
  families.Add("sloprobe_shards", "How many shards it was told that there are.",
               static_cast<double>(readings.shard.count));
  AddConfigFamilies(monitor, readings.reload, families);
  AddProbingFamilies(monitor, readings, families);
  if (readings.store) AddStoreFamilies(*readings.store, families);
  if (readings.discovery) AddDiscoveryFamilies(*readings.discovery, families);
  if (readings.fleet) AddFleetFamilies(*readings.fleet, families);
  if (readings.prometheus) AddRequestFamilies(*readings.prometheus, readings.reload, families);
  families.Add("sloprobe_maintenance_windows",
               "Maintenance windows that were declared by API or command, and are kept.",
               static_cast<double>(readings.declared_windows));
  if (const auto usage = ReadProcessUsage()) AddProcessFamilies(*usage, families);
  return families.Text();
}

}  // namespace sloprobe::exporter
