#include "config/make_target.h"

#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "config/address.h"
#include "config/target_rules.h"

namespace sloprobe::config {
namespace {

// Keeps the first error of several fields.
class FieldChecks {
 public:
  bool Check(std::string_view field, const absl::Status& status) {
    if (!status.ok()) status_.Update(Invalid("{}: {}", field, Message(status)));
    return status.ok();
  }

  const absl::Status& status() const { return status_; }

 private:
  absl::Status status_;
};

void ApplyDraftObjective(const TargetDraft& draft, TargetPlan& plan, FieldChecks& checks) {
  if (Trim(draft.objective).empty()) return;
  const absl::StatusOr<slo::Objective> objective = ParseObjective(draft.objective);
  if (!checks.Check("objective", objective.status())) return;
  slo::Policy policy = *plan.target.policy;
  policy.objective = *objective;
  if (policy.latency && !plan.latency_has_objective) policy.latency->objective = *objective;
  if (policy != *plan.target.policy) plan.target.policy = std::make_shared<slo::Policy>(policy);
}

absl::StatusOr<std::shared_ptr<const Module>> DraftModule(const TargetDefaults& defaults,
                                                          const TargetDraft& draft) {
  const absl::StatusOr<std::string> name =
      defaults.ChooseModule(Trim(draft.module), Trim(draft.url));
  if (!name.ok()) return name.status();
  // Whoever calls /probe chooses the host, and must not be sent credentials from `defaults`.
  const bool untrusted = draft.source == TargetSource::kAdopted;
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
  for (const auto& [name, value] : draft.labels) {
    checks.Check("label", SetLabel(target.labels, name, Trim(value)));
  }
  if (module.ok()) checks.Check("label", CheckLabelsSuit(target.labels, **module));
  ApplyDraftObjective(draft, plan, checks);

  if (!checks.status().ok()) return checks.status();
  if (draft.source == TargetSource::kAdopted && target.name.empty()) {
    target.name = AdoptedName(url, target.hostname, **module);
  }
  return std::move(plan).Finish(url, *module);
}

}  // namespace sloprobe::config
