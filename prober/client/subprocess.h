#ifndef SLOPROBE_PROBER_CLIENT_SUBPROCESS_H_
#define SLOPROBE_PROBER_CLIENT_SUBPROCESS_H_

#include <cstddef>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/time.h"

namespace sloprobe::prober {

struct Subprocess {
  std::vector<std::string> arguments;  // The first is the program: a path, or a name in PATH.
  std::map<std::string, std::string> environment;  // Laid over ours.
  bool shares_terminal = false;                    // It gets our standard input and error.
  Duration timeout{};
  size_t max_output_bytes = size_t{1} << 20;
};

struct SubprocessResult {
  // OK if it exited with 0, NotFound if there is no such program, and Cancelled after a stop. The
  // message reads on from the program's name.
  absl::Status status;
  std::string output;
  std::string errors;  // The end of its standard error, unless it shared ours.
};

// Runs a program to its end, with no shell and none of our other descriptors or signal settings.
// One that passes a limit or is stopped is killed, though not its own children.
SubprocessResult RunSubprocess(const Subprocess& process, const std::stop_token& stop);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_SUBPROCESS_H_
