#ifndef SLOPROBE_CONFIG_SLO_FORMATS_SLOTH_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_SLOTH_H_

#include "config/slo_formats/draft.h"
#include "config/yaml/reader.h"

namespace sloprobe::config::slo_formats {

// A document with `version: prometheus/v1`.
void ReadSlothDocument(const yaml::Value& document, Import& import);
// A PrometheusServiceLevel.
void ReadSlothResource(const yaml::Value& resource, Import& import);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_SLOTH_H_
