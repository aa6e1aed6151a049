#ifndef SLOPROBE_PROBER_TCP_PROBE_H_
#define SLOPROBE_PROBER_TCP_PROBE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Connects and holds the module's dialogue. `module` must outlive the probe.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::TcpProbe& module);
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::UnixProbe& module);

absl::StatusOr<HostPort> ParseTarget(const config::TcpProbe& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_TCP_PROBE_H_
