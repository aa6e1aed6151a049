#ifndef SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_INDICATOR_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_INDICATOR_H_

#include <functional>
#include <map>
#include <string_view>

#include "config/slo_formats/draft.h"
#include "config/yaml/reader.h"

namespace sloprobe::config::slo_formats {

// The `spec` of each OpenSLO object of one file that an SLO may refer to, by name.
struct OpenSloDefinitions {
  std::map<std::string_view, yaml::Value, std::less<>> indicators;
  std::map<std::string_view, yaml::Value, std::less<>> data_sources;
};

// Sets the measure of `draft`, for one of the `objectives` of an SLO's `spec`, or skips it.
void ReadOpenSloIndicator(const yaml::Value& spec, const yaml::Value& objective,
                          const OpenSloDefinitions& definitions, Draft& draft);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_INDICATOR_H_
