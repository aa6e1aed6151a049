#ifndef SLOPROBE_APP_MAINTENANCE_COMMAND_H_
#define SLOPROBE_APP_MAINTENANCE_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe maintenance`. It puts the same request to a server, or to a store that no server holds.
int RunMaintenance(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_MAINTENANCE_COMMAND_H_
