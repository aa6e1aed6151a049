#ifndef SLOPROBE_MONITOR_OFFER_H_
#define SLOPROBE_MONITOR_OFFER_H_

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "config/skipped_target.h"
#include "config/target.h"

namespace sloprobe::monitor {

using config::SkippedTarget;

// Something that asks for targets: a whole source, such as the target files, or one discovered
// object. Where two use the same name, the lesser origin has it.
struct Origin {
  auto operator<=>(const Origin&) const = default;

  config::TargetSource source = config::TargetSource::kConfig;
  // Empty for a whole source.
  std::string kind;  // Such as "Service".
  std::string ns;
  std::string name;
};

// An object whose annotations or fields are wrong.
struct Mistake {
  bool operator==(const Mistake&) const = default;

  std::string name;
  std::string why;
  bool kept = false;  // Whether it is still probed, by its last good settings.
};

// All that one origin asks for.
struct Offer {
  bool empty() const { return targets.empty() && skipped.empty() && mistakes.empty(); }

  config::TargetList targets;
  std::vector<SkippedTarget> skipped;  // What could not be made into a target.
  std::vector<Mistake> mistakes;
};

// The origins that have changed. Each offer replaces its origin's last, so an empty one withdraws.
using Offers = std::map<Origin, Offer>;

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_OFFER_H_
