#include "exporter/status/round_json.h"

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "exporter/status/json_values.h"

namespace sloprobe::exporter {
namespace {

std::string_view LeaderStateName(monitor::Leadership::State state) {
  if (state == monitor::Leadership::State::kLeading) return "leading";
  return state == monitor::Leadership::State::kLost ? "none" : "unknown";
}

}  // namespace

std::string_view ResultName(prober::Outcome outcome) {
  if (outcome == prober::Outcome::kSuccess) return "success";
  return outcome == prober::Outcome::kFailure ? "failure" : "unknown";
}

nlohmann::json EndpointsJson(std::span<const monitor::EndpointStatus> endpoints) {
  nlohmann::json array = nlohmann::json::array();
  for (const monitor::EndpointStatus& endpoint : endpoints) {
    array.push_back({{"address", endpoint.address},
                     {"pod", TextOrNull(endpoint.pod)},
                     {"ready", endpoint.ready},
                     {"up", endpoint.up},
                     {"error", TextOrNull(endpoint.error)}});
  }
  return array;
}

nlohmann::json StepJson(const prober::StepResult& step) {
  return {{"name", step.name},
          {"always", step.always},
          {"result", step.outcome ? ResultName(*step.outcome) : "skipped"},
          {"duration_seconds", step.outcome ? Json(ToSeconds(step.duration)) : Json()},
          {"error", TextOrNull(step.error)}};
}

nlohmann::json PodsJson(const std::optional<monitor::PodCounts>& pods) {
  if (!pods) return {};
  return {{"wanted", pods->wanted}, {"passing", pods->passing}, {"needed", pods->needed}};
}

nlohmann::json LeaderJson(const monitor::Leadership* leader) {
  if (leader == nullptr) return {};
  return {{"lease", leader->lease.ToString()},
          {"state", LeaderStateName(leader->state)},
          {"holder", TextOrNull(leader->holder)},
          {"pod", TextOrNull(leader->pod)},
          {"since", TimeOrNull(leader->since)}};
}

}  // namespace sloprobe::exporter
