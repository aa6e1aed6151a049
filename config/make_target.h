#ifndef SLOPROBE_CONFIG_MAKE_TARGET_H_
#define SLOPROBE_CONFIG_MAKE_TARGET_H_

#include <string>

#include "absl/status/statusor.h"
#include "config/config.h"

namespace sloprobe::config {

// A target as text from outside the configuration: a target file, a /probe parameter or an
// argument. An empty field takes its value from `defaults`.
struct TargetDraft {
  TargetSource source = TargetSource::kFlag;
  std::string url;
  // By default the URL less its secrets; when adopted, also "@HOSTNAME" and "#MODULE".
  std::string name;
  std::string hostname;
  std::string module;
  std::string objective;
  Labels labels;
};

// Validates as for a configured target. The error names the field. Safe on any thread.
absl::StatusOr<Target> MakeTarget(const Config& config, const TargetDraft& draft);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_MAKE_TARGET_H_
