#ifndef SLOPROBE_EXPORTER_STATUS_ROUND_JSON_H_
#define SLOPROBE_EXPORTER_STATUS_ROUND_JSON_H_

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "monitor/round.h"

// What a round found besides its verdict, as the API and `sloprobe check` both give it.
namespace sloprobe::exporter {

std::string_view ResultName(prober::Outcome outcome);
nlohmann::json EndpointsJson(std::span<const monitor::EndpointStatus> endpoints);

nlohmann::json StepJson(const prober::StepResult& step);
// Each is null for a target that has none.
nlohmann::json PodsJson(const std::optional<monitor::PodCounts>& pods);
nlohmann::json LeaderJson(const monitor::Leadership* leader);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_ROUND_JSON_H_
