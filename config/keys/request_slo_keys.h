#ifndef SLOPROBE_CONFIG_KEYS_REQUEST_SLO_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_REQUEST_SLO_KEYS_H_

#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "config/request_slo.h"
#include "config/yaml/reader.h"

// The keys `prometheus` and `request_slos`.

namespace sloprobe::config {

// A list of the names of labels that series in Prometheus have.
std::vector<std::string> ReadSeriesLabels(const yaml::Value& list);

std::optional<PrometheusSource> ReadPrometheus(const yaml::Value& value);

// Call once `config` has its defaults, targets and composites.
RequestSloList ReadRequestSlos(const yaml::Value& value, const Config& config);

// A request SLO with only what it takes from `defaults`.
RequestSlo UsualRequestSlo(const Config& config);

// Warns at `place` of alerts that cannot work as meant.
void WarnOfPolicy(const RequestSlo& slo, const yaml::Value& place);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_REQUEST_SLO_KEYS_H_
