#ifndef SLOPROBE_PROBER_RESULT_H_
#define SLOPROBE_PROBER_RESULT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/failure_reason.h"
#include "base/ip_address.h"
#include "base/labels.h"
#include "base/log.h"
#include "base/time.h"

namespace sloprobe::prober {

enum class Outcome : uint8_t {
  kSuccess,
  kFailure,     // The target's fault.
  kUnknown,     // Ours: no descriptor, an unreadable credential file, a stall of this process.
  kOverloaded,  // Refused at the in-flight limit.
  kDenied,      // Stopped by the request's host rules.
};

// What sloprobe can lack, so that a probe gives no verdict.
enum class Shortage : uint8_t { kCpu, kDescriptors };

inline constexpr std::array<std::string_view, 2> kShortageNames = {"cpu", "descriptors"};

enum class Phase : uint8_t {
  kResolve,
  kConnect,
  kTls,
  kProcessing,
  kTransfer,
  kRequest,  // dns
  kSetup,    // icmp
  kRtt,      // icmp
  kCheck,    // grpc
};

inline constexpr std::array<std::string_view, 9> kPhaseNames = {
    "resolve", "connect", "tls", "processing", "transfer", "request", "setup", "rtt", "check"};

// The time of each phase that finished, summed over hops.
class PhaseTimes {
 public:
  void Add(Phase phase, Duration time) {
    auto& total = times_[static_cast<size_t>(phase)];
    total = total.value_or(Duration::zero()) + time;
  }
  std::optional<Duration> operator[](Phase phase) const {
    return times_[static_cast<size_t>(phase)];
  }

 private:
  std::array<std::optional<Duration>, kPhaseNames.size()> times_;
};

// The first lookup of a probe. An IP literal counts as one.
struct Lookup {
  Duration time{};
  std::optional<IpAddress> address;  // Absent if it failed.
};

// What a peer showed in a TLS handshake, whether or not it was then trusted.
struct TlsInfo {
  WallTime earliest_expiry;              // Among the certificates that the peer sent.
  std::optional<WallTime> chain_expiry;  // Of the verified chain, if there is one.
  WallTime leaf_start;
  WallTime leaf_expiry;
  // The rest is filled in only for ProbeRequest::detailed.
  std::string version;  // "TLS 1.3". Empty if the handshake did not finish.
  std::string cipher;   // IANA's name.
  std::string fingerprint_sha256;
  std::string subject;
  std::string issuer;
  std::string dns_names;  // Joined by commas.
  std::string serial_number;
};

struct HttpHop {
  std::string url;  // Redacted.
  std::optional<IpAddress> address;
  int status_code = 0;
  PhaseTimes phases;
};

// Each field is the value of the blackbox_exporter series of the same name.
struct HttpDetails {
  bool request_built = false;  // Whether the phases after `resolve` are exported.
  int status_code = 0;
  double version = 0;
  int64_t content_length = 0;
  int64_t uncompressed_body_length = 0;
  int redirects = 0;
  bool ssl = false;
  bool fell_back_from_http2 = false;  // This one has no series.
  bool failed_due_to_regex = false;
  std::optional<bool> failed_due_to_cel;
  std::optional<WallTime> last_modified;
  std::vector<HttpHop> hops;  // Only for ProbeRequest::detailed.
};

// For tcp and unix.
struct DialogueDetails {
  bool connected = false;
  bool failed_due_to_regex = false;
  bool failed_due_to_bytes = false;
  std::vector<Labels> expect_info;
};

struct DnsDetails {
  bool query_succeeded = false;
  size_t answer_rrs = 0;
  size_t authority_rrs = 0;
  size_t additional_rrs = 0;
  std::optional<uint32_t> serial;
};

struct IcmpDetails {
  std::optional<int> reply_hop_limit;
};

struct GrpcDetails {
  bool called = false;
  bool ssl = false;
  int status_code = 0;
  std::optional<int> serving_status;  // The protocol's enum value.
};

struct WebsocketDetails {
  bool target_parsed = false;
  int status_code = 0;
  bool upgraded = false;
  bool failed_due_to_regex = false;
};

struct StepResult {
  std::string name;
  bool always = false;
  std::optional<Outcome> outcome;     // Absent if it did not run.
  Duration duration{};                // As ProbeResult::charged.
  std::string error;                  // Or why it did not run.
  std::vector<HttpHop> hops;          // These two are only for ProbeRequest::detailed.
  std::vector<std::string> captured;  // The variables that it set.
};

struct JourneyDetails {
  std::vector<StepResult> steps;  // All of the journey's.
};

struct ProbeLogLine {
  Duration since_start{};
  LogLevel level = LogLevel::kInfo;
  std::string message;
};

// All that one probe found. No field holds a secret.
struct ProbeResult {
  bool success() const { return outcome == Outcome::kSuccess; }
  // Whether it says anything about the target.
  bool judged() const { return success() || outcome == Outcome::kFailure; }
  bool FailedFor(FailureReason cause) const {
    return outcome == Outcome::kFailure && reason == cause;
  }
  // The least that the target can have taken.
  Duration charged() const { return duration - own_time; }

  Outcome outcome = Outcome::kUnknown;
  FailureReason reason = FailureReason::kProtocol;  // Only for kFailure.
  std::string error;                                // One line, for any outcome but kSuccess.
  // Only for kUnknown: it lasts until someone mends a file, a module or a permission.
  bool misconfigured = false;
  std::optional<Shortage> shortage;  // Behind kUnknown or kOverloaded.
  // The most that the target can have taken, and the part of that which may have been sloprobe's.
  Duration duration{};
  Duration own_time{};
  PhaseTimes phases;
  std::optional<Lookup> lookup;
  std::optional<TlsInfo> tls;                   // Of the last connection, if it showed any.
  std::optional<WallTime> soonest_cert_expiry;  // Over all connections.
  // Set if that expiry is no worry before this time, as the certificate replaces itself.
  std::optional<WallTime> cert_renewal_due;
  std::variant<std::monostate, HttpDetails, DialogueDetails, DnsDetails, IcmpDetails, GrpcDetails,
               WebsocketDetails, JourneyDetails>
      details;
  std::vector<ProbeLogLine> log;  // Only for ProbeRequest::detailed.
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_RESULT_H_
