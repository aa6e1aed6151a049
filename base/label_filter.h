#ifndef SLOPROBE_BASE_LABEL_FILTER_H_
#define SLOPROBE_BASE_LABEL_FILTER_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/labels.h"

namespace sloprobe {

// Labels that a target must all have. As in PromQL, an empty value matches a label that is not
// there.
class LabelFilter {
 public:
  using Term = std::pair<std::string, std::string>;

  // Takes NAME=VALUE.
  absl::Status Add(std::string_view text);
  bool Matches(const Labels& labels) const;

  const std::vector<Term>& terms() const { return terms_; }

 private:
  std::vector<Term> terms_;
};

// Empty if it is not there.
std::string_view ValueOf(const Labels& labels, std::string_view name);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_LABEL_FILTER_H_
