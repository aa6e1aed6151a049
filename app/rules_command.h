#ifndef SLOPROBE_APP_RULES_COMMAND_H_
#define SLOPROBE_APP_RULES_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe rules`: prints deploy/rules/sloprobe.yml, as it is or as a PrometheusRule.
int RunRules(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_RULES_COMMAND_H_
