#ifndef SLOPROBE_CONFIG_SLO_FORMATS_PYRRA_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_PYRRA_H_

#include "config/slo_formats/draft.h"
#include "config/yaml/reader.h"

namespace sloprobe::config::slo_formats {

// A ServiceLevelObjective.
void ReadPyrraResource(const yaml::Value& resource, Import& import);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_PYRRA_H_
