#ifndef SLOPROBE_CONFIG_LATER_NAMES_H_
#define SLOPROBE_CONFIG_LATER_NAMES_H_

#include <string_view>

#include "config/config.h"

namespace sloprobe::config {

// Targets that a configuration does not list, but that files, /probe or Kubernetes may bring.

bool FindsMoreTargets(const Config& config);

// Whether a target that `targets` lacks could yet turn up under this name.
bool MayTurnUp(std::string_view name, const Config& config);

// The end of a message about a name that cannot. It may be empty.
std::string_view HintForUnknownName(std::string_view name, const Config& config);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_LATER_NAMES_H_
