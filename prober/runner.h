#ifndef SLOPROBE_PROBER_RUNNER_H_
#define SLOPROBE_PROBER_RUNNER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "prober/net/network.h"
#include "prober/prober.h"
#include "prober/stall_meter.h"

namespace sloprobe::prober {

// Counts the probes in flight in each lane, over all loops. A probe takes one slot for each of its
// descriptors. Safe on any thread.
class LaneSlots {
 public:
  explicit LaneSlots(const std::array<size_t, 3>& limits) : limits_(limits) {}

  // False if the lane is full. One free slot admits any probe: in a busy lane they come free one at
  // a time, so a probe that waited for several would never run.
  bool Take(Lane lane, size_t slots);
  void Release(Lane lane, size_t slots);
  size_t probes(Lane lane) const { return probes_[static_cast<size_t>(lane)]; }

 private:
  std::array<size_t, 3> limits_;
  std::array<std::atomic<size_t>, 3> taken_{};
  std::array<std::atomic<size_t>, 3> probes_{};
};

// Runs the probes of one loop. It owns what no protocol may forget: the deadline, the in-flight
// limit, and not blaming a target for a stall of this process.
class Runner final : public Prober {
 public:
  Runner(EventLoop& loop, LaneSlots& slots);

  std::unique_ptr<Pending> Start(ProbeRequest request,
                                 std::function<void(ProbeResult)> done) override;
  std::unique_ptr<Pending> ListAddresses(ProbeRequest request,
                                         std::function<void(AddressList)> done) override;

  void SetDns(const config::DnsSettings& dns) { network_.resolver.Configure(dns); }

 private:
  class Run;

  Network network_;
  LaneSlots& slots_;
  StallMeter stalls_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_RUNNER_H_
