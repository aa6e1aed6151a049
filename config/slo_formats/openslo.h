#ifndef SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_H_

#include <span>

#include "config/slo_formats/draft.h"
#include "config/yaml/reader.h"

namespace sloprobe::config::slo_formats {

// All the objects of one file that are OpenSLO v1alpha or v1, since they refer to each other.
void ReadOpenSloObjects(std::span<const yaml::Value> objects, Import& import);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_H_
