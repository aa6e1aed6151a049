#ifndef SLOPROBE_PROBER_NET_FAULT_H_
#define SLOPROBE_PROBER_NET_FAULT_H_

#include <optional>
#include <string>
#include <string_view>

#include "base/failure_reason.h"

namespace sloprobe::prober {

// Why a step of a probe did not work.
struct Fault {
  static Fault Ours(std::string message) { return {std::nullopt, std::move(message)}; }
  // "what: the system's text". It is ours if IsOurErrno, and otherwise the target's, for `reason`.
  static Fault FromErrno(FailureReason reason, std::string_view what, int error);

  std::optional<FailureReason> reason;  // Absent when the fault is sloprobe's own.
  std::string message;
  int error_number = 0;  // The errno behind it, if any.
};

// Whether an errno value means that this machine ran out of descriptors, ports or memory.
bool IsOurErrno(int error);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_FAULT_H_
