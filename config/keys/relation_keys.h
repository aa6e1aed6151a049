#ifndef SLOPROBE_CONFIG_KEYS_RELATION_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_RELATION_KEYS_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "config/config.h"
#include "config/yaml/reader.h"
#include "slo/relations.h"

namespace sloprobe::config {

// The keys `depends_on` and `composites`, and the checks of what they link.

// Lays `depends_on` over `dependency`. An empty list takes it away.
void ReadDependency(const yaml::Value& value, std::shared_ptr<const slo::Dependency>& dependency);

// Where the links of one load are written.
struct LinkPlaces {
  using ByName = std::map<std::string, yaml::Value, std::less<>>;

  ByName members;
  ByName parents;  // Those of `defaults` have no name.
};

// Call once `config` has its defaults and targets.
void ReadComposites(const yaml::Value& value, Config& config, LinkPlaces& places);

// Reports unknown names, cycles and chains that are too long. Call once `config` is whole.
void CheckLinks(const Config& config, const LinkPlaces& places);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_RELATION_KEYS_H_
