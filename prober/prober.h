#ifndef SLOPROBE_PROBER_PROBER_H_
#define SLOPROBE_PROBER_PROBER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/secret.h"
#include "config/host_rules.h"
#include "config/module.h"
#include "prober/result.h"

namespace sloprobe::prober {

// Each lane has its own in-flight limit, so that none can take every slot from another.
enum class Lane : uint8_t {
  kScheduled,
  kSuspect,   // Scheduled, for a target whose last probe hung.
  kOnDemand,  // /probe and `sloprobe check`.
};

struct SocketAddress {
  std::string ToString() const { return address.WithPort(port); }

  IpAddress address;
  uint16_t port = 0;
};

namespace http {
class StepExchange;
}  // namespace http

// The most that a clean-up step of a journey is given.
inline constexpr Duration kLongestCleanUpStep = std::chrono::seconds(5);

// How a journey shares out a time that must hold its clean-up too.
struct CleanUpRoom {
  Duration whole{};          // For all the steps.
  Duration kept_for_each{};  // Of that, for each clean-up step.
};

struct ProbeRequest {
  Secret target;
  std::shared_ptr<const config::Module> module;
  Duration timeout{};
  Lane lane = Lane::kOnDemand;
  std::string hostname;  // Overrides the Host header and the TLS name.
  // Connect here instead of looking up the target's host. Host and TLS name stay the target's.
  std::optional<SocketAddress> pinned;
  std::shared_ptr<const config::HostRules> rules;  // Null: anywhere.
  // Also gather what only a person or /probe reads: the log, hops and certificate names.
  bool detailed = false;
  std::optional<Duration> latency_threshold;  // Makes the timing fine enough for it.
  // Set where a journey must end in time with its clean-up, which comes on top of `timeout`.
  std::optional<CleanUpRoom> clean_up_room;
  std::shared_ptr<http::StepExchange> step;  // Null unless it is one step of a journey.
};

// Work in flight. Destroying it cancels the work, and its callback never runs. The callback may
// destroy it.
class Pending {
 public:
  virtual ~Pending() = default;
};

// All the addresses of a name, or in `failure` the result that a probe of it would have had.
struct AddressList {
  std::vector<IpAddress> addresses;
  std::optional<ProbeResult> failure;
  Duration own_time{};  // The part of the wait for this that may have been sloprobe's.
};

// Starts probes. Use it, and destroy what it returns, only on its loop's thread. Each callback
// runs exactly once, on that thread, and never inside the call that took it. That is within the
// timeout, plus a journey's clean-up and any time that sloprobe itself lost.
class Prober {
 public:
  virtual ~Prober() = default;

  // What a probe in this lane should wait for before it starts, if anything.
  virtual std::optional<Shortage> Lacks(Lane lane) = 0;

  [[nodiscard]] virtual std::unique_ptr<Pending> Start(ProbeRequest request,
                                                       std::function<void(ProbeResult)> done) = 0;

  // The addresses of the request's host, in the family that its module would choose.
  [[nodiscard]] virtual std::unique_ptr<Pending> ListAddresses(
      ProbeRequest request, std::function<void(AddressList)> done) = 0;
};

struct HostPort {
  std::string host;
  uint16_t port = 0;  // The protocol's default if the target names none; 0 for icmp.
};

// Where `module` would connect for `target`. Absent if it does not parse, or is a unix socket.
std::optional<HostPort> DestinationOf(const config::Module& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_PROBER_H_
