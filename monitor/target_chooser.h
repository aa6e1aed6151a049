#ifndef SLOPROBE_MONITOR_TARGET_CHOOSER_H_
#define SLOPROBE_MONITOR_TARGET_CHOOSER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "config/config.h"
#include "monitor/adoptions.h"
#include "monitor/offer.h"
#include "monitor/shard.h"

namespace sloprobe::monitor {

// How the set of targets has changed, in the order in which to act on it.
struct TargetChanges {
  config::TargetList renamed;  // Each may now take the history of its `renamed_from`.
  config::TargetList put;      // New, or with a new definition.
  std::vector<std::string> removed;

  // For the log. Each is told once, when it begins.
  config::TargetList held_renames;
  std::vector<SkippedTarget> name_clashes;
};

struct AdoptionOutcome {
  std::string name;
  bool adopted = false;
  absl::Status refusal;  // OK also if the target is configured already, or another shard's.
  TargetChanges changes;
};

// Decides which targets this process probes. Offers and adoptions go in and changes come out; it
// has no clock, lock or log, and does nothing about its decisions.
//
// Each name is decided by itself. Of the offered targets that claim a name, the first by origin has
// it and the rest are skipped; that one is chosen if the name belongs to this shard. A name that
// nobody claims goes to its adopted target, unless an offered one probes the same URL with the same
// module. A chosen target takes the history of its former name once that name is out of use.
//
// A call decides only the names that it touches, so its cost does not grow with the number of
// targets. Configure is the exception.
class TargetChooser {
 public:
  explicit TargetChooser(Shard shard = {}) : shard_(shard) {}

  // Replaces the targets of the configuration and of its target files. Every chosen target is put
  // again, since the configuration also has settings that all of them share.
  TargetChanges Configure(std::shared_ptr<const config::Config> config, Offer from_files = {});
  // A target that is offered again with the same definition is no change.
  TargetChanges Update(Offers offers);

  // Adopts the target, or notes that it is still wanted. An error means that it is no valid target.
  absl::StatusOr<AdoptionOutcome> Adopt(const Adoption& adoption, SteadyTime now);
  TargetChanges DropIdleAdoptions(SteadyTime now);

  // The targets that lost a clash of names, then what the origins skipped.
  std::vector<SkippedTarget> Skipped() const;
  std::vector<Mistake> Mistakes() const;
  // Whether some target or composite has the name, on this shard or another.
  bool Knows(const std::string& name) const {
    return names_.contains(name) || config_->composites.contains(name);
  }
  // How many times it has decided a name: the measure of its work.
  uint64_t decisions() const { return decisions_; }

 private:
  using TargetPointer = std::shared_ptr<const config::Target>;
  class NameList;

  struct Claim {
    bool operator<(const Claim& other) const;

    const Origin* origin;  // A key of offered_.
    size_t position;       // In the origin's offer.
    TargetPointer target;
  };

  struct NameUse {
    std::vector<Claim> claims;  // Sorted.
    TargetPointer holder;       // Of the first claim, as last decided. It may be another shard's.
    TargetPointer chosen;
  };

  enum class Put { kChanged, kAll };

  void Replace(const Origin& origin, Offer offer, NameList& touched);
  TargetChanges Decide(const NameList& touched, Put put = Put::kChanged);
  void SettleClaims(const std::string& name, NameList& affected, TargetChanges& changes);
  void Choose(const std::string& name, Put put, NameList& former_names, TargetChanges& changes);
  void ReviewRename(const std::string& former_name, TargetChanges& changes);
  TargetPointer BestFor(const std::string& name, const NameUse& use) const;
  bool IsOffered(const TargetPointer& adopted) const;

  Shard shard_;
  std::shared_ptr<const config::Config> config_ = std::make_shared<const config::Config>();
  std::map<Origin, config::TargetList> offered_;
  std::map<Origin, std::vector<SkippedTarget>> skipped_;
  std::map<Origin, std::vector<Mistake>> mistakes_;
  Adoptions adoptions_;

  std::unordered_map<std::string, NameUse> names_;   // Those with a claim or a chosen target.
  TargetsByUrlAndModule holders_;                    // The holder of each name.
  std::set<std::string> clashing_names_;             // Those with several claims.
  std::multimap<std::string, TargetPointer> heirs_;  // Chosen targets, by their `renamed_from`.
  std::set<std::string> held_names_;                 // Former names that are still in use.
  uint64_t decisions_ = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_TARGET_CHOOSER_H_
