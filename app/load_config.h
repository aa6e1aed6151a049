#ifndef SLOPROBE_APP_LOAD_CONFIG_H_
#define SLOPROBE_APP_LOAD_CONFIG_H_

#include <memory>

#include "absl/status/statusor.h"
#include "app/flags.h"
#include "config/load.h"

namespace sloprobe::app {

config::Sources ConfigSources(const Flags& flags);

// Loads the configuration and logs its warnings. The error has every problem, one a line.
absl::StatusOr<std::shared_ptr<const config::Config>> LoadConfig(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_LOAD_CONFIG_H_
