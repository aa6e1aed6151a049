#ifndef SLOPROBE_CONFIG_CONFIG_H_
#define SLOPROBE_CONFIG_CONFIG_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/client.h"
#include "config/host_rules.h"
#include "config/kubernetes.h"
#include "config/module.h"
#include "config/request_slo.h"
#include "config/target.h"
#include "slo/maintenance_window.h"

namespace sloprobe::config {

struct DnsSettings {
  bool operator==(const DnsSettings&) const = default;

  std::vector<std::string> servers;  // Each "ip:port" or "[ip]:port". Empty: the system's.
  bool cache = false;
};

struct OnDemandSettings {
  std::vector<std::string> adopt;  // Module names.
  size_t max_adopted = 10'000;
  std::shared_ptr<const HostRules> rules = std::make_shared<const HostRules>();
};

struct MetricSettings {
  // Upper bounds of sloprobe_probe_duration_seconds, rising.
  std::vector<double> duration_buckets = {0.01, 0.05, 0.25, 1, 5};
};

// The other processes of a fleet.
struct PeerSettings {
  struct Name {
    std::string host;  // Each of its addresses is a peer. An IPv6 address has no brackets.
    uint16_t port = 9115;
  };

  std::vector<Name> names;
  std::string scheme = "http";
  HttpClient client;
};

// An SLO over other targets or composites.
struct Composite {
  slo::Rules rules;  // Without maintenance or an interval.
  std::string runbook;
};

using ModuleMap = std::map<std::string, std::shared_ptr<const Module>, std::less<>>;

// The `defaults` key, in the form that MakeTarget needs.
struct TargetDefaults;

// A whole, valid configuration. It never changes: a reload makes another.
struct Config {
  // The modules that /probe may use: the files' own, or the built-in ones if no file has the key.
  ModuleMap modules;
  std::shared_ptr<const TargetDefaults> defaults;
  TargetList targets;                     // From `targets` and --target.
  std::vector<std::string> target_files;  // Globs.
  std::map<std::string, Composite, std::less<>> composites;
  std::optional<PrometheusSource> prometheus;
  RequestSloList request_slos;
  std::vector<std::string> slo_files;  // Globs.
  std::vector<slo::MaintenanceWindow> maintenance;
  DnsSettings dns;
  OnDemandSettings on_demand;
  std::optional<KubernetesSettings> kubernetes;
  MetricSettings metrics;
  std::optional<PeerSettings> peers;

  std::vector<std::string> warnings;  // Each starts with its file and line.
  std::string masked_yaml;            // For /config.
  uint64_t hash = 0;                  // Of every file's bytes.
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_CONFIG_H_
