#include "exporter/status/relations_json.h"

#include <algorithm>

#include "slo/attainment.h"

namespace sloprobe::exporter {
namespace {

Json CompositeJson(const slo::History& history) {
  using enum slo::MemberState;
  const slo::Composition& composition = *history.rules().composition;
  Json json = {
      {"rule", Name(composition.rule)},
      {"at_least",
       composition.rule == slo::Composition::Rule::kAtLeast ? Json(composition.at_least) : Json()},
      {"labels", composition.names.empty() ? Json(composition.labels) : Json()}};
  for (const slo::MemberState state : {kUp, kDown, kUnknown, kExcluded}) {
    json["members"][std::string(Name(state))] =
        std::ranges::count(history.members().members, state, &slo::MemberLog::Member::state);
  }
  return json;
}

}  // namespace

void AddRelations(const slo::History& history, const slo::Glance& glance, Json& json) {
  const auto& blockage = history.blocking().blockage;
  json["composite"] = history.rules().composition ? CompositeJson(history) : Json();
  json["depends_on"] = blockage
                           ? ArrayOf(blockage->causes,
                                     [](const slo::Blockage::Cause& cause) { return cause.parent; })
                           : Json::array();
  json["excuse"] = blockage && blockage->excuses;
  json["blocked_by"] = glance.blocked_by;
  json["down_by_itself"] = OrNull(glance.down_by_itself);
}

Json MembersJson(const slo::History& history, WallTime now) {
  const slo::Policy& policy = *history.rules().policy;
  const slo::Period period = slo::Period::Of(policy.window, now);
  const double budget = slo::BudgetSeconds(policy.objective, period.whole);
  return ArrayOf(history.MemberCosts(period.so_far), [&](const slo::MemberCost& member) -> Json {
    return {{"name", member.name},
            {"state", Name(member.state)},
            {"bad_seconds", ToSeconds(member.bad)},
            {"spent_seconds", member.spent_seconds},
            {"budget_spent", budget > 0 ? member.spent_seconds / budget : 0}};
  });
}

Json ParentCostJson(const slo::ParentCost& parent) {
  return {{"name", parent.name}, {"cost_seconds", ToSeconds(parent.cost)}};
}

Json DependenciesJson(const slo::History& history, const slo::Glance& glance, WallTime now) {
  const slo::Period period = slo::Period::Of(history.rules().policy->window, now);
  return ArrayOf(history.ParentCosts(slo::Indicator::kAvailability, period.so_far),
                 [&](const slo::ParentCost& parent) -> Json {
                   Json json = ParentCostJson(parent);
                   json["blocking"] = std::ranges::count(glance.blocked_by, parent.name) > 0;
                   return json;
                 });
}

}  // namespace sloprobe::exporter
