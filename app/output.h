#ifndef SLOPROBE_APP_OUTPUT_H_
#define SLOPROBE_APP_OUTPUT_H_

#include <string_view>

#include "absl/status/status.h"

// How a command ends.
namespace sloprobe::app {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitMisuse = 2;
inline constexpr int kExitCannotTell = 3;

// Writes a command's result to stdout. Returns 0, or kExitFailure if it did not all arrive.
int Print(std::string_view text);

// Like Print, it escapes the C1 controls.
void PrintToStderr(std::string_view text);

// Writes "sloprobe: warning: MESSAGE" to stderr.
void Warn(std::string_view message);

// kExitMisuse if the fault lies in what was asked, and else kExitFailure.
int ExitCodeOfRefusal(const absl::Status& refusal);

// Writes "sloprobe: MESSAGE" to stderr, and returns `exit_code`.
int Fail(const absl::Status& status, int exit_code = kExitFailure);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_OUTPUT_H_
