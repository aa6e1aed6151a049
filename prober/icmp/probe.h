#ifndef SLOPROBE_PROBER_ICMP_PROBE_H_
#define SLOPROBE_PROBER_ICMP_PROBE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Sends one echo request and awaits its reply. `module` must outlive the probe.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::IcmpProbe& module);

absl::StatusOr<HostPort> ParseTarget(const config::IcmpProbe& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_ICMP_PROBE_H_
