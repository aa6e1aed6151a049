#ifndef SLOPROBE_CONFIG_LOAD_H_
#define SLOPROBE_CONFIG_LOAD_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "config/config.h"

namespace sloprobe::config {

// What the command line says about the configuration.
struct Sources {
  // Files and folders. Empty: sloprobe.yml, else blackbox.yml, else none.
  std::vector<std::string> paths;
  std::vector<std::string> targets;  // --target
  std::string objective;             // --objective, which wins over `defaults`.
  bool http3_available = false;
};

// Reads and validates. The error's message has every problem, one a line, each as
// "file:line: key: what is wrong and how to mend it".
absl::StatusOr<std::shared_ptr<const Config>> Load(const Sources& sources);

// As Load, from the text of one file called `name`.
absl::StatusOr<std::shared_ptr<const Config>> LoadText(std::string_view text,
                                                       const std::string& name = "sloprobe.yml");

// The Config::hash that Load would give now, without parsing.
absl::StatusOr<uint64_t> HashSources(const Sources& sources);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_LOAD_H_
