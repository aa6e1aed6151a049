#ifndef SLOPROBE_BASE_FAILURE_REASON_H_
#define SLOPROBE_BASE_FAILURE_REASON_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace sloprobe {

// Why a probe failed. The names are part of the metrics, the API and the store.
enum class FailureReason : uint8_t {
  kDns,
  kConnect,
  kTls,
  kTimeout,
  kProtocol,
  kRedirect,
  kStatus,
  kHeader,
  kBody,
  kNoEndpoints,
  kNoLeader,
  kMembers,
};

inline constexpr std::array<std::string_view, 12> kFailureReasonNames = {
    "dns",    "connect", "tls",  "timeout",      "protocol",  "redirect",
    "status", "header",  "body", "no_endpoints", "no_leader", "members"};

constexpr std::string_view Name(FailureReason reason) {
  return kFailureReasonNames[static_cast<size_t>(reason)];
}

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_FAILURE_REASON_H_
