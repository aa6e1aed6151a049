#ifndef SLOPROBE_APP_REPORT_COMMAND_H_
#define SLOPROBE_APP_REPORT_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe report`. A missed SLO is not a failure of the command.
int RunReport(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_REPORT_COMMAND_H_
