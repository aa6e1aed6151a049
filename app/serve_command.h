#ifndef SLOPROBE_APP_SERVE_COMMAND_H_
#define SLOPROBE_APP_SERVE_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// Probes on a schedule and serves until SIGINT or SIGTERM. With --config.check, only validates.
int RunServe(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_SERVE_COMMAND_H_
