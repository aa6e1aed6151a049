#ifndef SLOPROBE_APP_SUGGEST_COMMAND_H_
#define SLOPROBE_APP_SUGGEST_COMMAND_H_

#include "app/flags.h"

namespace sloprobe::app {

// `sloprobe suggest`.
int RunSuggest(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_SUGGEST_COMMAND_H_
