#include "app/output.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::app {

int Print(std::string_view text) {
  const std::string safe = EscapeC1Controls(text);
  if (std::fwrite(safe.data(), 1, safe.size(), stdout) == safe.size() && std::fflush(stdout) == 0) {
    return 0;
  }
  return Fail(absl::UnavailableError("cannot write the output: " + ErrnoText(errno)));
}

void Warn(std::string_view message) {
  PrintToStderr(fmt::format("sloprobe: warning: {}\n", message));
}

int ExitCodeOfRefusal(const absl::Status& refusal) {
  const bool misuse = absl::IsInvalidArgument(refusal) || absl::IsNotFound(refusal) ||
                      absl::IsAlreadyExists(refusal);
  return misuse ? kExitMisuse : kExitFailure;
}

int Fail(const absl::Status& status, int exit_code) {
  PrintToStderr(fmt::format("sloprobe: {}\n", Message(status)));
  return exit_code;
}

void PrintToStderr(std::string_view text) {
  std::fputs(EscapeC1Controls(ToValidUtf8(text)).c_str(), stderr);
}

}  // namespace sloprobe::app
