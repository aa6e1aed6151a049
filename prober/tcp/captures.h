#ifndef SLOPROBE_PROBER_TCP_CAPTURES_H_
#define SLOPROBE_PROBER_TCP_CAPTURES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/pattern.h"

namespace sloprobe::prober {

// The groups of one match. It must not outlive the pattern.
class Captures {
 public:
  // Absent if `text` does not match.
  static std::optional<Captures> Find(const config::Pattern& pattern, std::string_view text);

  // Replaces $1, ${1}, $name, ${name} and $$ as Go's regexp package does. A group that does not
  // exist is empty, and a malformed reference stays as it is.
  std::string Expand(std::string_view format) const;

 private:
  explicit Captures(const config::Pattern& pattern) : pattern_(&pattern) {}

  std::string_view Group(std::string_view name) const;

  const config::Pattern* pattern_;
  std::vector<std::string> groups_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_TCP_CAPTURES_H_
