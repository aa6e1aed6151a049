#ifndef SLOPROBE_APP_CHECK_COMMAND_H_
#define SLOPROBE_APP_CHECK_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe check`: probes one target once, and explains what it found.
int RunCheck(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CHECK_COMMAND_H_
