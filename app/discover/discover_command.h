#ifndef SLOPROBE_APP_DISCOVER_DISCOVER_COMMAND_H_
#define SLOPROBE_APP_DISCOVER_DISCOVER_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe discover`: lists what a cluster has to track, and how each answers now.
int RunDiscover(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_DISCOVER_DISCOVER_COMMAND_H_
