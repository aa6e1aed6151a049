#ifndef SLOPROBE_APP_GATE_COMMAND_H_
#define SLOPROBE_APP_GATE_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe gate`. Whatever goes wrong, it exits 0 only after every target has been judged.
int RunGate(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_GATE_COMMAND_H_
