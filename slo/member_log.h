#ifndef SLOPROBE_SLO_MEMBER_LOG_H_
#define SLOPROBE_SLO_MEMBER_LOG_H_

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "slo/tally.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// A member is gone where labels chose it and it did not exist.
enum class MemberState { kUp, kDown, kUnknown, kExcluded, kGone };

inline constexpr std::array<std::string_view, 5> kMemberStateNames = {"up", "down", "unknown",
                                                                      "excluded", "gone"};

constexpr std::string_view Name(MemberState state) {
  return kMemberStateNames[static_cast<size_t>(state)];
}

// What one member did to a composite in some range.
struct MemberCost {
  Millis spent() const {
    return std::chrono::round<Millis>(std::chrono::duration<double>(spent_seconds));
  }

  std::string name;
  MemberState state = MemberState::kUnknown;
  Millis bad{};  // Its own bad time, whether or not that cost anything.
  double spent_seconds = 0;
};

// Which members of a composite failed when, on the composite's grid.
struct MemberLog {
  struct Member {
    std::string name;
    MemberState state = MemberState::kUnknown;  // At the newest stamp.
    std::vector<TimeRange> failed;              // As Unite gives it.
  };

  // Goes on with a log of later stamps.
  void Extend(MemberLog later);

  // By name.
  std::vector<std::string> FailedIn(TimeRange range) const;
  // Each bad verdict of the composite is shared evenly among the members that failed at its stamp,
  // so the shares add up to its bad time. The costliest come first.
  std::vector<MemberCost> Costs(const LedgerView& composite, TimeRange range) const;

  std::vector<Member> members;  // By name.
};

// "eu and us failed". Past five names it gives a count.
std::string FailedMembersText(const std::vector<std::string>& names);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_MEMBER_LOG_H_
