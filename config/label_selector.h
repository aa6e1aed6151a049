#ifndef SLOPROBE_CONFIG_LABEL_SELECTOR_H_
#define SLOPROBE_CONFIG_LABEL_SELECTOR_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/labels.h"

namespace sloprobe::config {

// A Kubernetes label selector, such as "tier=control,env in (dev,prod),!legacy". The empty one
// matches everything.
class LabelSelector {
 public:
  static absl::StatusOr<LabelSelector> Parse(std::string_view text);

  bool Matches(const Labels& labels) const;

 private:
  struct Requirement {
    std::string key;
    std::vector<std::string> values;  // Empty: any value.
    bool negated = false;
  };

  static absl::StatusOr<Requirement> ParseRequirement(std::string_view text);

  std::vector<Requirement> requirements_;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_LABEL_SELECTOR_H_
