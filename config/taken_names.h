#ifndef SLOPROBE_CONFIG_TAKEN_NAMES_H_
#define SLOPROBE_CONFIG_TAKEN_NAMES_H_

#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "config/config.h"

namespace sloprobe::config {

// The names that a further request SLO cannot have. One with `by` takes every NAME/VALUE too.
class TakenNames {
 public:
  // Starts with the targets, composites and request SLOs of `config`.
  explicit TakenNames(const Config& config);

  // Takes the names of `slo`, unless one is taken. `place` is where it is written.
  absl::Status Take(const RequestSlo& slo, const std::string& place);

 private:
  struct Holder {
    std::string description;
    bool has_values = false;
  };

  std::map<std::string, Holder, std::less<>> holders_;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_TAKEN_NAMES_H_
