#ifndef SLOPROBE_APP_FLAG_CHECKS_H_
#define SLOPROBE_APP_FLAG_CHECKS_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "app/flags.h"

namespace sloprobe::app {

// What each command asks of its operands, and of its flags together.

absl::Status TakeOperands(std::span<const std::string> operands, Flags& flags);
absl::Status CheckCombinations(const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_FLAG_CHECKS_H_
