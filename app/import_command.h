#ifndef SLOPROBE_APP_IMPORT_COMMAND_H_
#define SLOPROBE_APP_IMPORT_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe import`. After a failure the store is as it was.
int RunImport(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_COMMAND_H_
