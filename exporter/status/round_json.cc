#include "exporter/status/round_json.h"

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace sloprobe::exporter {
namespace {

nlohmann::json NullIfEmpty(const std::string& text) {
  return text.empty() ? nlohmann::json() : nlohmann::json(text);
}

std::string_view LeaderStateName(monitor::Leadership::State state) {
  if (state == monitor::Leadership::State::kLeading) return "leading";
  return state == monitor::Leadership::State::kLost ? "none" : "unknown";
}

}  // namespace

nlohmann::json EndpointsJson(std::span<const monitor::EndpointStatus> endpoints) {
  nlohmann::json array = nlohmann::json::array();
  for (const monitor::EndpointStatus& endpoint : endpoints) {
    array.push_back({{"address", endpoint.address},
                     {"pod", NullIfEmpty(endpoint.pod)},
                     {"ready", endpoint.ready},
                     {"up", endpoint.up},
                     {"error", NullIfEmpty(endpoint.error)}});
  }
  return array;
}

nlohmann::json PodsJson(const std::optional<monitor::PodCounts>& pods) {
  if (!pods) return {};
  return {{"wanted", pods->wanted}, {"passing", pods->passing}, {"needed", pods->needed}};
}

nlohmann::json LeaderJson(const monitor::Leadership* leader) {
  if (leader == nullptr) return {};
  return {{"lease", leader->lease.ToString()},
          {"state", LeaderStateName(leader->state)},
          {"holder", NullIfEmpty(leader->holder)},
          {"pod", NullIfEmpty(leader->pod)},
          {"since", NullIfEmpty(leader->since ? FormatTime(*leader->since) : "")}};
}

}  // namespace sloprobe::exporter
