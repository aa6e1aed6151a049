#ifndef SLOPROBE_APP_MANUAL_H_
#define SLOPROBE_APP_MANUAL_H_

#include <string>

#include "app/flags.h"

namespace sloprobe::app {

// What --help prints for one command.
std::string HelpText(Command command);

// sloprobe(1), in roff.
std::string ManPage();

// A script for bash to source.
std::string BashCompletion();

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_MANUAL_H_
