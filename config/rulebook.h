#ifndef SLOPROBE_CONFIG_RULEBOOK_H_
#define SLOPROBE_CONFIG_RULEBOOK_H_

#include "config/config.h"
#include "slo/replicas/rulebook.h"

namespace sloprobe::config {

// The rules that `config` gives to `targets` and to its composites, and its defaults for any other
// history.
slo::Rulebook MakeRulebook(const Config& config, const TargetList& targets);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_RULEBOOK_H_
