#ifndef SLOPROBE_APP_CHECK_TARGET_H_
#define SLOPROBE_APP_CHECK_TARGET_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "app/flags.h"
#include "app/survey.h"
#include "config/config.h"

namespace sloprobe::app {

struct TargetToCheck {
  std::shared_ptr<const config::Target> target;
  std::unique_ptr<Survey> survey;  // Null unless the cluster has a say in its verdict.
  std::vector<std::string> warnings;
};

// What the operand of `sloprobe check` stands for: a configured name, else a discovered one, else a
// URL. The error is Unavailable if it is the Kubernetes API that has failed.
absl::StatusOr<TargetToCheck> FindTargetToCheck(const std::shared_ptr<const config::Config>& config,
                                                const Flags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CHECK_TARGET_H_
