#include "config/keys/target_keys.h"

#include <memory>
#include <optional>
#include <utility>

#include "config/keys/policy_keys.h"
#include "config/keys/relation_keys.h"

namespace sloprobe::config {

void ReadSharedKeys(yaml::Fields& fields, TargetPlan& plan) {
  Target& target = plan.target;
  target.interval = fields["interval"].Parsed(ParseInterval).value_or(target.interval);
  if (const yaml::Value timeout = fields["timeout"]) {
    plan.timeout = timeout.Parsed(ParsePositiveDuration);
    if (plan.timeout > target.interval) {
      timeout.Warn("is cut to the interval, {}", FormatDuration(target.interval));
    }
  }
  if (const std::optional<size_t> rule = fields["endpoints"].OneOf(kEndpointRuleNames)) {
    target.endpoints = static_cast<EndpointRule>(*rule);
  }
  ReadSloKeys(fields, plan);
}

void ReadSloKeys(yaml::Fields& fields, TargetPlan& plan) {
  Target& target = plan.target;
  ReadDependency(fields["depends_on"], target.dependency);
  ReadLabelsAndRunbook(fields, target.labels, target.runbook);
  slo::Policy policy = *target.policy;
  ReadPolicy(fields, policy, plan.latency_has_objective);
  if (policy != *target.policy) target.policy = std::make_shared<slo::Policy>(std::move(policy));
}

Labels ReadLabelsToMatch(const yaml::Value& value) {
  Labels labels;
  for (const yaml::Value& label : value.Entries()) {
    if (label.Word().empty()) label.Error("needs the value to match");
    label.Check(SetLabel(labels, label.key(), label.Word()));
  }
  return labels;
}

void ReadLabelsAndRunbook(yaml::Fields& fields, Labels& labels, std::string& runbook) {
  for (const yaml::Value& label : fields["labels"].Entries()) {
    label.Check(SetLabel(labels, label.key(), label.Word()));
  }
  if (const yaml::Value url = fields["runbook"]; url.written()) {
    url.Check(CheckRunbook(url.Word()));
    runbook = url.Word();
  }
}

void ReadClusterKeys(yaml::Fields& fields, std::string_view ns, ClusterTerms& terms) {
  if (const yaml::Value lease = fields["lease"]) {
    terms.finds_lease = false;
    if (lease.Word() != "none") {
      terms.lease = lease.Parsed([ns](std::string_view text) { return ParseLeaseKey(text, ns); });
    }
  }
  const yaml::Value min_ready = fields["min_ready"];
  if (min_ready && !terms.workload) {
    min_ready.Error("counts the pods of a workload; for those of a Service, use endpoints");
  }
  terms.min_ready = min_ready.Parsed(ParseMinReady);
}

}  // namespace sloprobe::config
