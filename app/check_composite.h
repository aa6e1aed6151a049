#ifndef SLOPROBE_APP_CHECK_COMPOSITE_H_
#define SLOPROBE_APP_CHECK_COMPOSITE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "app/flags.h"
#include "config/config.h"
#include "slo/history.h"
#include "slo/member_log.h"

namespace sloprobe::app {

// What `sloprobe check` shows of a composite: how its members vote.
struct CompositeCheck {
  struct Member {
    std::string name;
    slo::MemberState state = slo::MemberState::kUnknown;
    std::string error;
  };

  // Probes once each target that it rests on.
  static absl::StatusOr<CompositeCheck> Probe(const std::shared_ptr<const config::Config>& config,
                                              const Flags& flags);
  // The newest votes that a server has.
  static CompositeCheck Of(const slo::History& live);

  int exit_code() const;
  std::string Text() const;
  std::string Json() const;

  std::string name;
  slo::Composition composition;
  slo::MemberState result = slo::MemberState::kUnknown;
  std::vector<Member> members;
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CHECK_COMPOSITE_H_
