#ifndef SLOPROBE_EXPORTER_FLEET_ROLL_H_
#define SLOPROBE_EXPORTER_FLEET_ROLL_H_

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/fleet/member.h"
#include "slo/replicas/copies.h"

namespace sloprobe::exporter {

// Who answered a roll call, and who did not.
class Roll {
 public:
  // A process that answers at two addresses counts once.
  void Add(Member member);
  void NoteFailure(const std::string& address, std::string_view why);
  // Takes out a member that has failed to answer something else.
  void Drop(const SharedMember& member, std::string_view why);

  // In an order that every process agrees on, those with the fullest past first.
  const std::vector<SharedMember>& members() const { return members_; }
  const std::map<std::string, std::string>& failures() const { return failures_; }
  slo::Absences absences() const;
  // What is missing and why, and then the members' own.
  std::vector<Notice> Notices() const;

  // Whether the process that would track `name` has answered.
  bool Reaches(std::string_view name) const;
  // Whether every member of some shard may be short of targets.
  bool LacksTargets() const;
  bool HasFinishedHandover(const Member& member) const;
  // Whether each shard that stays has answered, and has the past of `retiring` on its disk.
  bool HasTakenOverFrom(const Member& retiring) const;

 private:
  std::vector<std::string> MissingShards() const;
  std::set<size_t> AwaitedInVain() const;

  std::vector<SharedMember> members_;
  std::map<std::string, std::string> failures_;  // Why, by address.
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_ROLL_H_
