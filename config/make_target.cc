#include "config/make_target.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "config/address.h"
#include "config/target_rules.h"
#include "config/yaml/problems.h"

namespace sloprobe::config {
namespace {

// Keeps the first error of several fields.
class FieldChecks {
 public:
  bool Check(std::string_view field, const absl::Status& status) {
    if (!status.ok()) status_.Update(Invalid("{}: {}", field, Message(status)));
    return status.ok();
  }

  // Leaves `result` alone if `text` is empty.
  template <typename T>
  void Parse(std::string_view field, std::string_view text,
             absl::StatusOr<T> (*parse)(std::string_view), T& result) {
    if (Trim(text).empty()) return;
    absl::StatusOr<T> parsed = parse(Trim(text));
    if (Check(field, parsed.status())) result = *std::move(parsed);
  }

  const absl::Status& status() const { return status_; }

 private:
  absl::Status status_;
};

absl::StatusOr<EndpointRule> ParseEndpointRule(std::string_view text) {
  const auto* found = std::ranges::find(kEndpointRuleNames, ToLower(text));
  if (found == kEndpointRuleNames.end()) {
    return Invalid("{} is not known; {}", Quote(text), yaml::Suggest(text, kEndpointRuleNames));
  }
  return static_cast<EndpointRule>(found - kEndpointRuleNames.begin());
}

void ApplyDraftPolicy(const TargetDraft& draft, TargetPlan& plan, FieldChecks& checks) {
  if (draft.objective.empty() && draft.latency.empty()) return;
  slo::Policy policy = *plan.target.policy;
  checks.Parse("objective", draft.objective, ParseObjective, policy.objective);
  if (!policy.latency && !Trim(draft.latency).empty()) policy.latency.emplace();
  if (policy.latency) {
    checks.Parse("latency", draft.latency, ParsePositiveDuration, policy.latency->threshold);
    if (!plan.latency_has_objective) policy.latency->objective = policy.objective;
  }
  if (policy != *plan.target.policy) plan.target.policy = std::make_shared<slo::Policy>(policy);
}

absl::StatusOr<std::shared_ptr<const Module>> DraftModule(const TargetDefaults& defaults,
                                                          const TargetDraft& draft) {
  const absl::StatusOr<std::string> name =
      defaults.ChooseModule(Trim(draft.module), Trim(draft.url));
  if (!name.ok()) return name.status();
  // Whoever calls /probe or annotates a Service chooses the host, and must not be sent credentials
  // from `defaults`.
  const bool untrusted =
      draft.source == TargetSource::kAdopted || draft.source == TargetSource::kKubernetes;
  absl::StatusOr<std::shared_ptr<const Module>> module =
      untrusted ? defaults.plain_modules.at(*name) : defaults.modules.at(*name);
  if (!module.ok()) return module;
  if (absl::Status runnable = CheckRunnable(**module); !runnable.ok()) return runnable;
  return module;
}

std::string AdoptedName(std::string_view url, const std::string& hostname, const Module& module) {
  std::string name = RedactUrl(url);
  if (!hostname.empty()) name += "@" + hostname;
  if (module.name != "http_2xx") name += "#" + module.name;
  return name;
}

}  // namespace

absl::StatusOr<Target> MakeTarget(const Config& config, const TargetDraft& draft) {
  const std::string_view url = Trim(draft.url);
  if (url.empty()) return Invalid("url: is required, such as api.svc:8080/healthz");
  FieldChecks checks;
  const auto module = DraftModule(*config.defaults, draft);
  if (checks.Check("module", module.status()))
    checks.Check("url", CheckTargetAddress(url, **module));

  TargetPlan plan = config.defaults->plan;
  Target& target = plan.target;
  target.source = draft.source;
  target.name = Trim(draft.name);
  checks.Check("name", CheckTargetName(target.name));
  target.hostname = Trim(draft.hostname);
  if (!target.hostname.empty()) checks.Check("hostname", CheckAuthority(target.hostname));
  if (!Trim(draft.runbook).empty()) target.runbook = Trim(draft.runbook);
  checks.Check("runbook", CheckRunbook(target.runbook));
  checks.Parse("interval", draft.interval, ParseInterval, target.interval);
  checks.Parse("endpoints", draft.endpoints, ParseEndpointRule, target.endpoints);
  for (const auto& [name, value] : draft.labels) {
    checks.Check("label", SetLabel(target.labels, name, Trim(value)));
  }
  ApplyDraftPolicy(draft, plan, checks);

  if (!checks.status().ok()) return checks.status();
  if (draft.source == TargetSource::kAdopted && target.name.empty()) {
    target.name = AdoptedName(url, target.hostname, **module);
  }
  return std::move(plan).Finish(url, *module);
}

}  // namespace sloprobe::config
