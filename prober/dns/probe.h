#ifndef SLOPROBE_PROBER_DNS_PROBE_H_
#define SLOPROBE_PROBER_DNS_PROBE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Puts the module's question to the target, a name server. `module` must outlive the probe.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::DnsProbe& module);

absl::StatusOr<HostPort> ParseTarget(const config::DnsProbe& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_DNS_PROBE_H_
