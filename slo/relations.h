#ifndef SLOPROBE_SLO_RELATIONS_H_
#define SLOPROBE_SLO_RELATIONS_H_

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/labels.h"
#include "base/time.h"

namespace sloprobe::slo {

// How one name's SLOs rest on other names.

inline constexpr size_t kMostMembers = 10'000;
inline constexpr size_t kMostParents = 100;
// The longest chain, through members and parents alike.
inline constexpr size_t kDeepestNesting = 16;

// What makes a composite good.
struct Composition {
  enum class Rule { kAllOf, kAnyOf, kAtLeast };  // The numbers are stored.

  bool operator==(const Composition&) const = default;

  Rule rule = Rule::kAllOf;
  size_t at_least = 1;             // Above 1 only for kAtLeast.
  std::vector<std::string> names;  // Sorted. Empty if `labels` choose the members.
  Labels labels;
  Millis interval{};  // Zero for the shortest of its members.
};

inline constexpr std::array<std::string_view, 3> kCompositionRuleNames = {"all_of", "any_of",
                                                                          "at_least"};

constexpr std::string_view Name(Composition::Rule rule) {
  return kCompositionRuleNames[static_cast<size_t>(rule)];
}

// The key `depends_on`.
struct Dependency {
  bool operator==(const Dependency&) const = default;

  std::vector<std::string> parents;  // Sorted, and not empty.
  bool excuse = false;
  bool inherited = false;  // From `defaults`, so it spares whatever those parents rest on.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_RELATIONS_H_
