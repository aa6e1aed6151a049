#include "monitor/discovery/probe/probe_finder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/status.h"
#include "config/address.h"
#include "config/namesakes.h"
#include "config/target_rules.h"

namespace sloprobe::monitor {
namespace {

constexpr Resource kOperatorProbes = {.api = "/apis/monitoring.coreos.com/v1",
                                      .plural = "probes",
                                      .kind = "Probe",
                                      .is_custom = true};

OperatorProbe ReadOperatorProbe(JsonView object, const OperatorProbe* /*before*/) {
  const JsonView spec = object["spec"];
  const JsonView fixed = spec["targets"]["staticConfig"];
  Labels labels = fixed["labels"].TextMap();
  for (const JsonView parameter : spec["params"].Items()) {
    for (std::string& value : parameter["values"].Texts()) {
      labels.emplace("__param_" + parameter["name"].Text(), std::move(value));
    }
  }
  OperatorProbe probe = {.metadata = Metadata::Read(object["metadata"]),
                         .targets = fixed["static"].Texts(),
                         .module = spec["module"].Text(),
                         .interval = spec["interval"].Text(),
                         .timeout = spec["scrapeTimeout"].Text(),
                         .hostname = labels["__param_hostname"],
                         .objective = labels["__param_objective"]};
  if (probe.module.empty()) probe.module = labels["__param_module"];
  // As in a target file.
  std::erase_if(labels, [](const auto& label) { return config::IsReservedLabel(label.first); });
  probe.labels = std::move(labels);
  return probe;
}

// What all the targets of a Probe share.
absl::StatusOr<config::DiscoveredTarget> ReadCommonPart(const ObjectKey& key,
                                                        const OperatorProbe& probe,
                                                        const config::Config& config) {
  const auto module =
      config::ListedModule(config, probe.module.empty() ? "http_2xx" : probe.module);
  if (!module.ok()) return module.status();
  config::DiscoveredTarget common = {.ns = key.ns,
                                     .hostname = probe.hostname,
                                     .module = *module,
                                     .labels = probe.labels,
                                     .cluster = {.tenant_chose_host = true}};
  common.labels["target_namespace"] = key.ns;
  common.labels["target_probe"] = key.name;
  if (!probe.hostname.empty()) {
    const absl::Status valid = config::CheckAuthority(probe.hostname);
    if (!valid.ok()) return Invalid("the hostname parameter {}", Message(valid));
  }
  if (!probe.interval.empty()) {
    const absl::StatusOr<Millis> interval = config::ParseInterval(probe.interval);
    if (!interval.ok()) return Invalid("spec.interval: {}", Message(interval.status()));
  }
  if (!probe.timeout.empty()) {
    const absl::StatusOr<Duration> timeout = config::ParsePositiveDuration(probe.timeout);
    if (!timeout.ok()) return Invalid("spec.scrapeTimeout: {}", Message(timeout.status()));
    common.timeout = std::min(*timeout, common.module->timeout.value_or(*timeout));
  }
  return common;
}

}  // namespace

ProbeFinder::ProbeFinder()
    : TableFinder(config::ObjectKind::kProbe, kOperatorProbes, ReadOperatorProbe) {}

absl::StatusOr<Offer> ProbeFinder::OfferOf(const ObjectKey& key,
                                           const config::Annotations& annotations,
                                           const Selection& selection) const {
  if (absl::Status names = config::CheckAnnotationNames(annotations, {}); !names.ok()) return names;
  const auto probe = table().Find(key);
  if (probe->targets.empty()) {
    return Offer{
        .skipped = {{NameOf(key), "it has no static targets; Ingresses are the kind ingress"}}};
  }
  const auto common = ReadCommonPart(key, *probe, selection.config());
  if (!common.ok()) return common.status();
  config::Annotations settings = annotations;
  settings.emplace("interval", probe->interval);
  if (!settings.contains("slo")) settings.emplace("objective", probe->objective);

  Offer offer;
  std::vector<config::Target> targets;
  std::set<std::string_view> seen;
  for (const std::string& written : probe->targets) {
    if (!seen.insert(Trim(written)).second) continue;
    config::DiscoveredTarget found = *common;
    found.url = Trim(written);
    found.name = NameOf(key) + "/" + ToValidUtf8(RedactUrl(found.url));
    absl::Status valid = config::CheckTargetAddress(found.url, *found.module);
    valid.Update(config::CheckTargetName(found.name));
    if (!valid.ok()) {
      offer.skipped.push_back({found.name, std::string(Message(valid))});
      offer.mistakes.push_back({found.name, std::string(Message(valid))});
      continue;
    }
    absl::StatusOr<config::Target> target =
        config::MakeDiscoveredTarget(selection.config(), std::move(found), settings);
    if (!target.ok()) return target.status();
    targets.push_back(*std::move(target));
  }
  config::TellNamesakesApart(targets);
  for (config::Target& target : targets) {
    offer.targets.push_back(std::make_shared<const config::Target>(std::move(target)));
  }
  return offer;
}

}  // namespace sloprobe::monitor
