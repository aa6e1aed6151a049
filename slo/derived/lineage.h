#ifndef SLOPROBE_SLO_DERIVED_LINEAGE_H_
#define SLOPROBE_SLO_DERIVED_LINEAGE_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "slo/replicas/copies.h"
#include "slo/replicas/rulebook.h"
#include "slo/rules.h"

namespace sloprobe::slo {

// A composite, a target that has parents, or something that either rests on.
struct Relative {
  bool is_composite() const { return rules.composition != nullptr; }
  bool chooses_by_labels() const { return is_composite() && rules.composition->names.empty(); }
  bool excuses() const { return !parents.empty() && rules.dependency->excuse; }
  // For how long a composite's stamps can go on showing one old verdict of a member.
  Millis afterglow() const { return slowest - rules.interval; }

  std::string name;
  Rules rules;         // A composite's have its interval.
  bool exists = true;  // False for a name that is only mentioned.
  bool in_use = true;  // Whether more verdicts are to come.
  TimeRange extent;    // Of its verdicts, when the catalog was read.

  // The rest is for Lineage to fill in. Both lists are by name.
  std::vector<const Relative*> members;
  std::vector<const Relative*> parents;
  bool may_have_more_members = false;
  Millis slowest{};  // The longest interval among itself and the members under it that are in use.
  size_t depth = 0;  // Of the longest chain below it.
  Millis margin{};   // How far from a moment the verdicts can lie that bear on it.
  uint64_t digest = 0;  // Changes whenever its past would come out otherwise for these links.
};

// A link that was left out.
struct LineageFault {
  enum class Kind { kCycle, kTooDeep, kTooManyMembers };

  std::string Text() const;

  Kind kind = Kind::kCycle;
  std::vector<std::string> path;  // It begins with the name whose link it was.
  bool by_parent = false;         // Else by member.
};

// Who rests on whom. It settles which members labels choose and which parents `defaults` gives, and
// has no cycle. The configuration, the live figures and reports all take their links from it.
class Lineage {
 public:
  using Relatives = std::map<std::string, Relative, std::less<>>;

  Lineage() = default;
  // `all` are the names that exist. Unless it is `complete`, labels may match others too.
  Lineage(std::vector<Relative> all, bool complete);
  // It can only be moved, since relatives point to each other.
  Lineage(Lineage&&) = default;
  Lineage& operator=(Lineage&&) = default;

  // What a catalog of all names has, with the composites of the rulebook.
  static std::vector<Relative> RelativesIn(const Catalog& catalog, const Rulebook& rulebook,
                                           WallTime now);

  // Null for a name that has no link.
  const Relative* Find(std::string_view name) const;
  const Relatives& relatives() const { return relatives_; }
  const std::vector<LineageFault>& faults() const { return faults_; }
  bool complete() const { return complete_; }

 private:
  Relatives relatives_;
  std::vector<LineageFault> faults_;
  bool complete_ = false;
};

// `relative` and all that it rests on, each once.
std::vector<const Relative*> AllUnder(const Relative& relative);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DERIVED_LINEAGE_H_
