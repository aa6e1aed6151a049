#ifndef SLOPROBE_CONFIG_CEL_PROGRAM_H_
#define SLOPROBE_CONFIG_CEL_PROGRAM_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sloprobe::config::cel {

struct Expression;

// A compiled CEL expression over the variable `body`. Immutable, and safe on any thread.
class Program {
 public:
  // Bad syntax is InvalidArgument, with its position. Valid CEL beyond the supported part is
  // Unimplemented, and names the feature.
  static absl::StatusOr<std::shared_ptr<const Program>> Compile(std::string_view source);

  // Fails on bad JSON, an evaluation error, a result that is not a boolean, or too high a cost.
  absl::StatusOr<bool> Evaluate(std::string_view json_body) const;
  // The same for a result that is a string, a number or a boolean. Null is empty.
  absl::StatusOr<std::string> EvaluateToText(std::string_view json_body) const;

  // Whether it only picks a part of the body, as `body.items[0].id` does, and so costs no more than
  // parsing that.
  bool IsPath() const;

 private:
  std::shared_ptr<const Expression> root_;
};

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_PROGRAM_H_
