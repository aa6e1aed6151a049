#include "config/keys/config_keys.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/text.h"
#include "base/url.h"
#include "config/address.h"
#include "config/keys/kubernetes_keys.h"
#include "config/keys/module_catalog.h"
#include "config/keys/peer_keys.h"
#include "config/keys/policy_keys.h"
#include "config/keys/relation_keys.h"
#include "config/keys/request_slo_keys.h"
#include "config/keys/target_reader.h"
#include "config/later_names.h"
#include "config/request_rules.h"
#include "slo/policy_warnings.h"

namespace sloprobe::config {
namespace {

constexpr size_t kMostBuckets = 32;

absl::StatusOr<std::string> ParseDnsServer(std::string_view text) {
  auto [host, written_port] = SplitAuthority(text);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::optional<IpAddress> address = IpAddress::Parse(host);
  const std::optional<uint16_t> port = ParsePortNumber(written_port.value_or("53"));
  if (!address || !port) {
    return Invalid("{} is not an IP address with an optional port, such as 10.0.0.10:53",
                   Quote(text));
  }
  return address->WithPort(*port);
}

DnsSettings ReadDnsSettings(const yaml::Value& value) {
  yaml::Fields fields(value);
  DnsSettings dns = {.cache = fields["cache"].Bool()};
  for (const yaml::Value& server : fields["servers"].Items()) {
    dns.servers.push_back(server.Parsed(ParseDnsServer).value_or(""));
  }
  return dns;
}

HostList ReadHostList(const yaml::Value& value) {
  HostList list;
  for (const yaml::Value& item : value.Items()) {
    const std::string_view word = item.Word();
    // A mistyped address must not pass for a name that nothing has.
    const bool numeric = word.find_first_not_of("0123456789.*-") == std::string_view::npos;
    if (const std::optional<IpRange> range = IpRange::Parse(word)) {
      list.ranges.push_back(*range);
    } else if (!numeric && CheckHostPattern(word).ok()) {
      list.names.emplace_back(word);
    } else {
      item.Error("{} is not an address, a range or a name, such as 10.0.0.0/8 or \"*.svc\"",
                 Quote(RedactUrl(word)));
    }
  }
  return list;
}

OnDemandSettings ReadOnDemand(const yaml::Value& value, const ModuleMap& modules) {
  yaml::Fields fields(value);
  OnDemandSettings settings = {.adopt = ReadModuleNames(fields["adopt"], modules)};
  settings.max_adopted =
      fields["max_adopted"].Integer(0, 10'000'000, static_cast<int>(settings.max_adopted));
  HostRules rules = {.allow = ReadHostList(fields["allow"])};
  if (const yaml::Value deny = fields["deny"]) {
    rules.deny = ReadHostList(deny);
    const IpAddress metadata = CloudMetadataHosts().ranges.front().base;
    if (!rules.deny.empty() && rules.Permits("", &metadata)) {
      deny.Warn("replaces the default list of cloud metadata addresses; consider adding {}",
                metadata.ToString());
    }
  }
  settings.rules = std::make_shared<const HostRules>(std::move(rules));
  return settings;
}

absl::StatusOr<double> ParseBucket(std::string_view text) {
  if (const std::optional<double> seconds = ParseNumber(text)) return *seconds;
  const absl::StatusOr<Duration> span = ParseDuration(text);
  if (!span.ok())
    return Invalid("{} is not seconds or a duration, such as 0.25 or 250ms", Quote(text));
  return ToSeconds(*span);
}

MetricSettings ReadMetricSettings(const yaml::Value& value) {
  yaml::Fields fields(value);
  const yaml::Value buckets = fields["duration_buckets"];
  if (!buckets) return {};
  std::vector<double> bounds;
  for (const yaml::Value& item : buckets.Items()) {
    const std::optional<double> bound = item.Parsed(ParseBucket);
    if (!bound) continue;
    if (*bound <= (bounds.empty() ? 0 : bounds.back())) {
      item.Error("{} is out of order; each must be above zero and the one before", item.Word());
    }
    bounds.push_back(*bound);
  }
  if (bounds.size() > kMostBuckets) buckets.Error("holds more than {}", kMostBuckets);
  return {bounds};
}

// As in Prometheus, a pattern is relative to the file that gives it.
std::vector<std::string> ReadGlobs(const yaml::Value& value, std::string_view example) {
  std::vector<std::string> patterns;
  for (const yaml::Value& item : value.Items()) {
    if (item.Word().empty()) item.Error("needs a path, such as {}", example);
    std::string folder;
    for (const char c : std::filesystem::path(item.place().file).parent_path().string()) {
      if (c == '*' || c == '?' || c == '[' || c == '\\') folder += '\\';
      folder += c;
    }
    patterns.push_back(std::filesystem::path(folder) / item.Word());
  }
  return patterns;
}

// The flag's text, as if it were the one key of a file.
yaml::Value FlagValue(const char* flag, const std::string& text, yaml::Arena& arena,
                      yaml::Problems& problems) {
  return {*arena.Scalar({flag, 0}, text), problems};
}

void ReadMaintenance(const yaml::Value& value, Config& config) {
  std::set<std::string_view> names;
  if (value) {
    for (const auto& [name, composite] : config.composites) names.insert(name);
    for (const auto& target : config.targets) {
      names.insert(target->name);
      if (!target->renamed_from.empty()) names.insert(target->renamed_from);
    }
  }
  for (const yaml::Value& item : value.Items()) {
    config.maintenance.push_back(ReadMaintenanceWindow(item));
    for (const std::string& name : config.maintenance.back().targets) {
      if (names.contains(name) || MayTurnUp(name, config) ||
          FindRequestSlo(config.request_slos, name))
        continue;
      if (!config.slo_files.empty() && name.find('*') == std::string::npos) continue;
      item.Warn("no target is named {}{}", Quote(RedactUrl(name)),
                HintForUnknownName(name, config));
    }
  }
}

}  // namespace

Config ReadConfig(const yaml::Value& root, const Sources& sources, yaml::Arena& arena) {
  yaml::Problems& problems = root.problems();
  yaml::Fields fields(root);
  ModuleCatalog catalog(fields["modules"], sources.http3_available, arena);
  const yaml::Value objective = sources.objective.empty()
                                    ? yaml::Value(*arena.Null({}), problems)
                                    : FlagValue("--objective", sources.objective, arena, problems);
  TargetReader reader(fields["defaults"], objective, catalog);
  for (const yaml::Value& target : fields["targets"].Items()) {
    if (!problems.full()) reader.Add(target, TargetSource::kConfig);
  }
  for (const std::string& url : sources.targets) {
    reader.Add(FlagValue("--target", url, arena, problems), TargetSource::kFlag);
  }

  Config config = {.modules = catalog.ForProbeRoute(),
                   .defaults = reader.defaults(),
                   .targets = reader.Finish(),
                   .target_files = ReadGlobs(fields["target_files"], "targets/*.json"),
                   .prometheus = ReadPrometheus(fields["prometheus"]),
                   .slo_files = ReadGlobs(fields["slo_files"], "slos/*.yaml"),
                   .dns = ReadDnsSettings(fields["dns"]),
                   .kubernetes = ReadKubernetes(fields["kubernetes"], catalog.All()),
                   .metrics = ReadMetricSettings(fields["metrics"]),
                   .peers = ReadPeers(fields["peers"])};
  for (const yaml::Value& key : reader.cluster_keys()) {
    if (!config.kubernetes) key.Error("needs the Kubernetes API; add the line `kubernetes: {{}}`");
  }
  config.on_demand = ReadOnDemand(fields["on_demand"], config.modules);
  LinkPlaces links = {.parents = reader.dependency_keys()};
  ReadComposites(fields["composites"], config, links);
  config.request_slos = ReadRequestSlos(fields["request_slos"], config);
  for (const yaml::Value& key : {fields["request_slos"], fields["slo_files"]}) {
    if (config.prometheus || key.Items().empty()) continue;
    key.Error(R"(needs a server to ask; add prometheus: {{url: "http://prometheus:9090"}})");
  }
  // A target that could not be read would be missed as a member too.
  if (problems.error_count() == 0) CheckLinks(config, links);
  ReadMaintenance(fields["maintenance"], config);
  if (FindsMoreTargets(config)) {
    const Target& usual = config.defaults->plan.target;
    for (const std::string& warning : slo::PolicyWarnings(*usual.policy, usual.interval)) {
      fields["defaults"].Warn("{}", warning);
    }
  }
  return config;
}

}  // namespace sloprobe::config
